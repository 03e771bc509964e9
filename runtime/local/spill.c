#include "runtime/local/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int temporary_file_open(void) {
    const char *folder = secure_getenv("TMPDIR");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/downframe-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

bool temporary_file_fail(Context *context) {
    int error = errno;
    char message[128];
    fail(context, "OSError", "[Errno %d] %s: a temporary file", error,
         strerror_r(error, message, sizeof message));
    return context_hint(context, "TMPDIR names the folder for temporary files");
}

void spill_close(void *spill) {
    Spill *self = spill;
    if (self->descriptor >= 0)
        close(self->descriptor);
    pthread_mutex_destroy(&self->lock);
}

bool spill_write(Spill *spill, Context *context, Str bytes, uint64_t *offset) {
    pthread_mutex_lock(&spill->lock);
    if (spill->descriptor < 0)
        spill->descriptor = temporary_file_open();
    int descriptor = spill->descriptor;
    *offset = spill->size;
    spill->size += bytes.length;
    pthread_mutex_unlock(&spill->lock);
    for (size_t done = 0; done < bytes.length;) {
        ssize_t count = descriptor < 0 ? -1
                                       : pwrite(descriptor, bytes.bytes + done, bytes.length - done,
                                                (off_t)(*offset + done));
        if (count < 0)
            return temporary_file_fail(context);
        done += (size_t)count;
    }
    return true;
}

bool spill_read(const Spill *spill, Context *context, uint64_t offset, size_t size, char *bytes) {
    for (size_t done = 0; done < size;) {
        errno = EIO;
        ssize_t count = pread(spill->descriptor, bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return temporary_file_fail(context);
        done += (size_t)count;
    }
    return true;
}

void spill_discard(const Spill *spill, uint64_t offset, size_t size) {
    (void)fallocate(spill->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)size);
}
