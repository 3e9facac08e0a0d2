// SPDX-License-Identifier: GPL-2.0
// Disassembles standard input as code at address 0, to be compared with objdump.
#include <cstdio>

#include "perfx/profileme/profileme.h"

int main() {
    unsigned char word[4];
    char text[64];
    for (uint64_t address = 0; fread(word, sizeof(word), 1, stdin); address += sizeof(word)) {
        perfx_profileme_disassemble(word, address, text, sizeof(text));
        puts(text);
    }
}
