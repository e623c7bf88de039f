/* configured.c looks for this function. */
void preloaded(void) {}
