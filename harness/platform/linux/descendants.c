#include "platform/linux/descendants.h"
#include "support/heap.h"
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

thread_status descendants_status(pid_t process, pid_t thread) {
    char path[64], line[1024] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", process, thread);
    FILE *file = fopen(path, "re");
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    thread_status status = {0};
    const char *name = strchr(line, '('), *rest = strrchr(line, ')');
    unsigned long user = 0, kernel = 0;
    if (!name || !rest ||
        sscanf(rest, ") %c %d %*d %*d %*d %*d %*u %*u %*u %*u %*u %lu %lu", &status.state,
               &status.parent, &user, &kernel) != 4)
        return (thread_status){0};
    snprintf(status.name, sizeof status.name, "%.*s", (int)(rest - name - 1), name + 1);
    status.cpu_seconds = (double)(user + kernel) / (double)sysconf(_SC_CLK_TCK);
    return status;
}

void descendants_keep(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool descendants_include(pid_t process) {
    while (process > 1 && (process = descendants_status(process, process).parent) != getpid())
        continue;
    return process == getpid();
}

process_list descendants_all(void) {
    process_list all = {0};
    DIR *folder = opendir("/proc");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process != getpid() && process > 1 && descendants_include(process))
            PUSH(all, process);
    }
    if (folder)
        closedir(folder);
    return all;
}
