/* A table's cell while it is being read. */
#ifndef EW_TABLE_CELL_H
#define EW_TABLE_CELL_H

#include <stdbool.h>
#include <stdint.h>

/* A float, or a negative NaN whose payload is the index of a text. So cells of any kind take four
   bytes, a column's type can be settled once all of it is seen, and the cells become the final
   table in place. */
typedef union ew_cell {
    float number;
    uint32_t bits;
} ew_cell;

#define EW_FIRST_TEXT_BITS 0xFF800001U
#define EW_MOST_TEXTS (UINT32_MAX - EW_FIRST_TEXT_BITS)
#define EW_MISSING_CELL ((ew_cell){.bits = 0x7FC00000U})

static inline ew_cell ew_cell_of_text(uint32_t index) {
    return (ew_cell){.bits = EW_FIRST_TEXT_BITS + index};
}

static inline uint32_t ew_cell_text_index(ew_cell cell) {
    return cell.bits - EW_FIRST_TEXT_BITS;
}

static inline bool ew_cell_is_text(ew_cell cell) {
    return cell.bits >= EW_FIRST_TEXT_BITS;
}

static inline bool ew_cell_is_missing(ew_cell cell) {
    return cell.bits == EW_MISSING_CELL.bits;
}

#endif
