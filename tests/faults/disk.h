// What the fault test shares, through a mapped file, with each process into which it has preloaded disk.c.
#pragma once

#include <stdatomic.h>

// Names the file.
#define DISK_VARIABLE "FAULTS_DISK"

typedef struct Disk {
    atomic_long growths; // writes so far that made a file longer
    atomic_long full_at; // the first of them to fail, or 0
    atomic_long victim;  // a process id
    atomic_long writes;  // so far, by that process
    atomic_long kill_at; // the one that it does not live to make, or 0
} Disk;
