// Runs the job behind relays on loopback, which count the turns of its conversations and strike at one. They
// know no protocol: a turn begins when the other party speaks, and after every so many bytes.
#include "tests/faults/faults.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SIDES = 2,
    MOST_LINKS = 8,
    TURN_BYTES = 16384,
    SECONDS_ALLOWED = 60,
    SIGNALLED = 128,
};

#define LOG_FILE "job.log"

typedef struct Flow {
    int from;
    int to;
    char bytes[TURN_BYTES];
    size_t start; // of what has been read and not yet passed on
    size_t end;
} Flow;

typedef struct Link {
    const Side *side; // NULL once it is closed
    Flow flows[2];    // from the client, and to it
    const Flow *speaker;
    size_t spoken; // in this turn
} Link;

typedef struct Run {
    Bench *bench;
    Fault fault;
    long point;
    Outcome outcome;
    pid_t job;
    const Side *sides[SIDES];
    int listeners[SIDES];
    Link links[MOST_LINKS];
    size_t link_count;
} Run;

static struct sockaddr_in loopback(long port) {
    return (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
}

// Returns the URL that leads to the side through its relay.
static const char *listen_for(Run *run, size_t index) {
    const Side *side = run->sides[index];
    run->listeners[index] = -1;
    if (!side_is_served(side))
        return side->url;
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int listener = run->listeners[index] = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, MOST_LINKS) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        give_up("cannot listen: %m");
    Arena *arena = &run->bench->context.arena;
    const char *host = strstr(side->url, "127.0.0.1");
    const char *port = host ? strstr(host, side->port) : NULL;
    if (!port)
        give_up("the servers must be the test's own, on 127.0.0.1");
    return arena_printf(arena, "%.*s%d%s", (int)(port - side->url), side->url, ntohs(address.sin_port),
                        port + strlen(side->port));
}

static void close_link(Link *link) {
    if (link->side) {
        close(link->flows[0].from);
        close(link->flows[0].to);
    }
    link->side = NULL;
}

static void accept_link(Run *run, size_t index) {
    int client = accept4(run->listeners[index], NULL, NULL, SOCK_CLOEXEC);
    if (client < 0)
        return;
    if (run->link_count == MOST_LINKS)
        give_up("the job made too many connections");
    int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    Link *link = &run->links[run->link_count++];
    *link = (Link){run->sides[index], {{client, server}, {server, client}}};
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct sockaddr_in address = loopback(strtol(link->side->port, NULL, 10));
    if (connect(server, (struct sockaddr *)&address, sizeof address) != 0)
        close_link(link);
}

// What begins the turn has been read, and has not been passed on.
static void begin_turn(Run *run, Link *link, const Flow *flow) {
    link->speaker = flow;
    link->spoken = 0;
    run->outcome.turns++;
    if (flow == &link->flows[0] && memmem(flow->bytes, flow->end, "COMMIT", strlen("COMMIT")))
        run->outcome.commit_turn = run->outcome.turns;
    if (run->outcome.turns != run->point || run->fault == FAULT_NONE || run->fault > FAULT_RESTART)
        return;
    run->outcome.struck = true;
    if (run->fault == FAULT_KILL)
        kill(run->job, SIGKILL);
    else if (run->fault == FAULT_CUT)
        close_link(link);
    else if (run->fault == FAULT_TERMINATE)
        side_terminate(run->bench, link->side);
    else
        side_restart(run->bench, link->side);
}

static void pump(Run *run, Link *link, Flow *flow) {
    if (flow->start == flow->end) {
        bool goes_on = link->speaker == flow && link->spoken < TURN_BYTES;
        ssize_t count =
            recv(flow->from, flow->bytes, TURN_BYTES - (goes_on ? link->spoken : 0), MSG_DONTWAIT);
        if (count == 0 || (count < 0 && errno != EAGAIN))
            close_link(link);
        if (count <= 0)
            return;
        flow->start = 0;
        flow->end = (size_t)count;
        if (!goes_on)
            begin_turn(run, link, flow);
        link->spoken += (size_t)count;
    }
    if (!link->side)
        return;
    ssize_t sent =
        send(flow->to, flow->bytes + flow->start, flow->end - flow->start, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0)
        flow->start += (size_t)sent;
    else if (errno != EAGAIN)
        close_link(link);
}

static void relay_for_a_moment(Run *run) {
    struct pollfd sockets[SIDES + 2 * MOST_LINKS];
    size_t count = 0;
    for (size_t i = 0; i < SIDES; i++)
        sockets[count++] = (struct pollfd){run->listeners[i], POLLIN};
    for (size_t i = 0; i < 2 * run->link_count; i++) {
        const Flow *flow = &run->links[i / 2].flows[i % 2];
        if (run->links[i / 2].side)
            sockets[count++] = flow->start == flow->end ? (struct pollfd){flow->from, POLLIN}
                                                        : (struct pollfd){flow->to, POLLOUT};
    }
    if (poll(sockets, count, 2) <= 0)
        return;
    for (size_t i = 0; i < SIDES; i++) {
        if (sockets[i].revents)
            accept_link(run, i);
    }
    for (size_t i = 0; i < 2 * run->link_count; i++) {
        if (run->links[i / 2].side)
            pump(run, &run->links[i / 2], &run->links[i / 2].flows[i % 2]);
    }
}

static void start_job(Run *run, const char *kind) {
    Bench *bench = run->bench;
    Arena *arena = &bench->context.arena;
    const char *target = listen_for(run, 0);
    run->listeners[1] = -1;
    const char *source = strcmp(bench->source.url, bench->target.url) == 0 ? target : listen_for(run, 1);
    const char *variables[] = {
        arena_printf(arena, "DB_URL=%s", target),
        arena_printf(arena, "SOURCE_URL=%s", source),
        arena_printf(arena, "LD_PRELOAD=%s", bench->preload),
        arena_printf(arena, DISK_VARIABLE "=%s", getenv(DISK_VARIABLE)),
        NULL,
    };
    const char *option = strcmp(kind, "atomic") == 0 ? "--atomic" : "--no-fallback";
    const char *words[] = {bench->binary, "run", "--connect-retries=0", option, bench->script, kind, NULL};
    run->job = fork();
    if (run->job < 0)
        give_up("cannot fork: %m");
    if (run->job == 0) {
        bench->disk->victim = getpid();
        dup2(open(LOG_FILE, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
        execve(words[0], (char *const *)words, (char *const *)variables);
        _exit(EXIT_FAILURE);
    }
}

static const char *read_log(Arena *arena) {
    char *log = arena_alloc(arena, BUFSIZ);
    int file = open(LOG_FILE, O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, log, BUFSIZ - 1) < 0)
        give_up("cannot read the job's log: %m");
    close(file);
    return log;
}

Outcome run_job(Bench *bench, const char *kind, Fault fault, long point) {
    Disk *disk = bench->disk;
    disk->growths = 0;
    disk->writes = 0;
    disk->full_at = fault == FAULT_FULL_DISK ? point : 0;
    disk->kill_at = fault == FAULT_KILL_ON_DISK ? point : 0;
    Run run = {bench, fault, point, .sides = {&bench->target, &bench->source}};
    start_job(&run, kind);
    int status = 0;
    for (time_t began = time(NULL); waitpid(run.job, &status, WNOHANG) == 0;) {
        if (time(NULL) - began > SECONDS_ALLOWED) {
            kill(run.job, SIGKILL);
            give_up("the job hung at point %ld:\n%s", point, read_log(&bench->context.arena));
        }
        relay_for_a_moment(&run);
    }
    run.outcome.struck |=
        (disk->full_at && disk->growths >= point) || (disk->kill_at && disk->writes >= point);
    disk->full_at = 0;
    for (size_t i = 0; i < run.link_count; i++)
        close_link(&run.links[i]);
    for (size_t i = 0; i < SIDES; i++) {
        if (run.listeners[i] >= 0)
            close(run.listeners[i]);
    }
    run.outcome.status = WIFSIGNALED(status) ? SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
    run.outcome.log = read_log(&bench->context.arena);
    return run.outcome;
}
