/* A libFuzzer target for the reader of unwind tables. The input is an .eh_frame_hdr whose length is
 * the first byte, and then an .eh_frame. Every rule that is found is also applied and described. */
#include "tables/tables.h"
#include "tables/evaluate.h"
#include "tables/evidence.h"
#include <stdlib.h>

static bool read_memory(uint64_t address, void *to, size_t bytes) {
    memcpy(to, &address, bytes);
    return address % 3;
}

static void apply(const table_row *row) {
    frame_state frame = {.values = {1, 2, UINT64_MAX, INT64_MIN}, 1 << 5, read_memory};
    evaluation cfa = evaluate_cfa(row, &frame);
    for (size_t i = 0; i < REGISTERS; i++) {
        char words[256];
        evaluation said = evaluate_register(row, i, cfa, &frame);
        evidence_describe(&(table_evidence){ROW_FOUND, (uint8_t)i, row->rules[i], said.is_known,
                                            said.value, cfa.value},
                          words, sizeof words);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size || data[0] >= size)
        return 0;
    const uint8_t *frames = data + 1 + data[0];
    loaded_file file = {.index = {data + 1, frames},
                        .frames = {frames, data + size},
                        .first_entry = (uint64_t)frames};
    /* Addresses in a table are either absolute or count from the table itself. */
    const uint64_t addresses[] = {1, 40, 300, (uint64_t)frames + 40, (uint64_t)frames + 300};
    for (size_t i = 0; i < FC_COUNT(addresses); i++) {
        table_row row;
        tables_find_row(&file, addresses[i], &row);
        if (row.state == ROW_FOUND)
            apply(&row);
    }
    return 0;
}
