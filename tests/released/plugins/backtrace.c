/* A library that knows nothing of framecheck, with a function like backtrace(3). */
int my_backtrace(void **buffer, int size) {
    int written = 0;
    for (void **frame = __builtin_frame_address(0); frame && written < size; frame = *frame)
        buffer[written++] = frame[1];
    return written;
}
