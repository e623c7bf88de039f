/* With an argument, it also runs a generated copy of `marked`, whose table it registers. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

int twice(int number);
void no_table(void), marked(void), __register_frame(void *table);

static struct {
    unsigned char common_entry[24];
    uint32_t length, distance_to_common_entry;
    void *start;
    uint64_t bytes, no_instructions, end;
} table = {{20, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, 16, 1, 0, 0x0c, 7, 8, 0x90, 1},
           28,
           28,
           .bytes = 5};

int main(int count, char **words) {
    (void)words;
    no_table();
    marked();
    if (count > 1) {
        table.start = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        memcpy(table.start, "\x66\x90\x66\x90\xc3", table.bytes);
        __register_frame(&table);
        ((void (*)(void))table.start)();
    }
    return twice(0);
}
