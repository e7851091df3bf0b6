/* FNV-1a, to tell values apart. Each call goes on from an earlier digest, or from any number. */
#ifndef RUN_TASKS_DIGEST_H
#define RUN_TASKS_DIGEST_H

#include <stdint.h>
#include <string.h>

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see the bytes of a wider value
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return digest;
}

static inline uint64_t digest_text(uint64_t digest, const char *text) {
    return digest_bytes(digest, text, strlen(text) + 1);
}

#endif
