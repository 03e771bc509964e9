// An HTTP server on loopback that gives a list of answers in turn, and keeps the requests. Include cmocka
// first.
#pragma once

#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_REQUESTS = 16,
    LONGEST_MESSAGE = 4096,
};

typedef struct Answer {
    const char *body; // "PORT" in it stands for the server's; NULL ends the list
    int status;       // 200 if 0; if negative, the connection is closed with no answer
    const char *headers;
    void (*before)(void *user); // runs on the server's thread; may be NULL
} Answer;

typedef struct Mock {
    const Answer *answers;
    void *user;
    int listener;
    int port;
    pthread_t thread;
    char requests[MOST_REQUESTS][LONGEST_MESSAGE];
    size_t count;
} Mock;

static inline void mock_read_request(int client, char *request) {
    size_t length = 0;
    for (ssize_t got; (got = read(client, request + length, LONGEST_MESSAGE - 1 - length)) > 0;) {
        length += (size_t)got;
        const char *end = strstr(request, "\r\n\r\n");
        const char *size = strstr(request, "Content-Length: ");
        if (end && strlen(end + 4) >= (size ? strtoul(strchr(size, ' '), NULL, 10) : 0))
            return;
    }
}

static inline void mock_write_answer(const Mock *mock, int client, const Answer *answer) {
    char text[LONGEST_MESSAGE];
    const char *mark = strstr(answer->body, "PORT");
    int length = snprintf(text, sizeof text, "HTTP/1.1 %d Status\r\nConnection: close\r\n%s\r\n%.*s%.0d%s",
                          answer->status ? answer->status : 200, answer->headers ? answer->headers : "",
                          (int)(mark ? (size_t)(mark - answer->body) : strlen(answer->body)), answer->body,
                          mark ? mock->port : 0, mark ? mark + strlen("PORT") : "");
    send(client, text, (size_t)length, MSG_NOSIGNAL);
}

// Once the answers run out, nothing listens.
static inline void *mock_serve(void *user) {
    Mock *mock = user;
    for (int client; mock->answers[mock->count].body && (client = accept(mock->listener, NULL, NULL)) >= 0;) {
        const Answer *answer = &mock->answers[mock->count];
        mock_read_request(client, mock->requests[mock->count++]);
        if (!answer[1].body)
            shutdown(mock->listener, SHUT_RDWR);
        if (answer->before)
            answer->before(mock->user);
        if (answer->status >= 0)
            mock_write_answer(mock, client, answer);
        close(client);
    }
    return NULL;
}

static inline void mock_start(Mock *mock, const Answer *answers, void *user) {
    *mock = (Mock){answers, user, socket(AF_INET, SOCK_STREAM, 0)};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    assert_int_equal(bind(mock->listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(mock->listener, 1), 0);
    assert_int_equal(getsockname(mock->listener, (struct sockaddr *)&address, &size), 0);
    mock->port = ntohs(address.sin_port);
    assert_int_equal(pthread_create(&mock->thread, NULL, mock_serve, mock), 0);
}

// The requests may be read after this.
static inline void mock_stop(Mock *mock) {
    shutdown(mock->listener, SHUT_RDWR);
    pthread_join(mock->thread, NULL);
    close(mock->listener);
}
