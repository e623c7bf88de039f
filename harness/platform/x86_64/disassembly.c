#include "platform/disassembly.h"
#include <Zydis/Zydis.h>

/* In the syntax that objdump and gdb use. */
size_t disassembly_of(const uint8_t *code, size_t bytes, uint64_t address, char *to, size_t room) {
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
    static const ZydisFormatterProperty turned_off[] = {
        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
    for (size_t i = 0; i < FC_COUNT(turned_off); i++)
        ZydisFormatterSetProperty(&formatter, turned_off[i], 0);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, bytes, &decoded, operands)) &&
                   ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &decoded, operands,
                                                                decoded.operand_count_visible, to,
                                                                room, address, NULL))
               ? decoded.length
               : 0;
}
