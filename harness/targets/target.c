#include "targets/target.h"
#include "support/keep.h"

fc_strings target_driver_command(const target *which) {
    fc_strings command = {0};
    FC_EACH (word, which->launcher)
        KEEP_PUSH(command, *word);
    KEEP_PUSH(command, keep_format("%s/%s", which->folder, which->driver));
    return command;
}
