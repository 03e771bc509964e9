// A preloaded library that fills the disk, or kills its process, at a chosen write. Unlike a small file
// system, it needs no privileges, and strikes at the same place every time.
#include "tests/faults/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static Disk *disk; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): `write` takes no context

__attribute__((constructor)) static void map_disk(void) {
    const char *path = getenv(DISK_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    void *mapped = mmap(NULL, sizeof *disk, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    disk = mapped == MAP_FAILED ? NULL : mapped;
    close(file);
}

// `offset` is negative for the file's own position.
static bool has_room(int file, off_t offset, size_t size) {
    struct stat status;
    if (!disk || file <= STDERR_FILENO || fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    if (getpid() == disk->victim && ++disk->writes == disk->kill_at)
        (void)raise(SIGKILL);
    if (offset < 0)
        offset = fcntl(file, F_GETFL) & O_APPEND ? status.st_size : lseek(file, 0, SEEK_CUR);
    if (offset + (off_t)size <= status.st_size || ++disk->growths < disk->full_at || disk->full_at == 0)
        return true;
    errno = ENOSPC;
    return false;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

ssize_t write(int file, const void *bytes, size_t size) {
    return has_room(file, -1, size) ? syscall(SYS_write, file, bytes, size) : -1;
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
    return has_room(file, offset, size) ? syscall(SYS_pwrite64, file, bytes, size, offset) : -1;
}

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset) {
    return pwrite(file, bytes, size, offset);
}

ssize_t pwritev(int file, const struct iovec *pieces, int count, off_t offset) {
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += pieces[i].iov_len;
    return has_room(file, offset, size) ? syscall(SYS_pwritev, file, pieces, count, offset, 0) : -1;
}

int posix_fallocate(int file, off_t offset, off_t size) {
    return has_room(file, offset, (size_t)size) && fallocate(file, 0, offset, size) == 0 ? 0 : errno;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
