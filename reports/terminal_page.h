/* A page of plain or coloured text. */
#ifndef FRAMECHECK_TERMINAL_PAGE_H
#define FRAMECHECK_TERMINAL_PAGE_H

#include "reports/page.h"

page terminal_page(FILE *out, terminal_style style);

#endif
