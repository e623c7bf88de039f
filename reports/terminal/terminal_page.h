/* A page of plain or coloured text. */
#ifndef FRAMECHECK_TERMINAL_PAGE_H
#define FRAMECHECK_TERMINAL_PAGE_H

#include "reports/shared/page.h"

/* Returns a page that writes to `out`, which stays the caller's to close. */
page terminal_page(FILE *out, reports_terminal_style style);

#endif
