// Gives a session the config that `tfsession exec` compiled. Copy this into your program.

#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

static void set_config_from_exec(TF_SessionOptions *options, TF_Status *status) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = getenv("TFSESSION_CONFIG");
    if (text == NULL) {
        TF_SetStatus(status, TF_FAILED_PRECONDITION, "start this with `tfsession exec`");
        return;
    }
    // The padding must add no bytes: a config that ends in a zero does not parse.
    size_t digits = strspn(text, DIGITS), length = 0;
    unsigned char *bytes = (unsigned char *)malloc(digits + 1);
    if (bytes == NULL) abort();
    unsigned bits = 0, waiting = 0;
    for (size_t at = 0; at < digits; at++) {
        bits = bits << 6 | (unsigned)(strchr(DIGITS, text[at]) - DIGITS);
        waiting += 6;
        if (waiting >= 8) {
            waiting -= 8;
            bytes[length++] = (unsigned char)(bits >> waiting);
        }
    }
    TF_SetConfig(options, bytes, length, status);
    free(bytes);
}
