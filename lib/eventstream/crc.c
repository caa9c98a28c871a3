#include "eventstream/crc.h"

/*
 * A CRC is linear: that of a byte is the exclusive or of those of its bits. So these macros make a
 * table's 256 entries from eight, with each further bit doubling the list.
 */
/* clang-format off */
#define BITS1(x, a) (x), (x) ^ (a)
#define BITS2(x, a, b) BITS1(x, a), BITS1((x) ^ (b), a)
#define BITS4(x, a, b, c, d) \
    BITS2(x, a, b), BITS2((x) ^ (c), a, b), BITS2((x) ^ (d), a, b), BITS2((x) ^ (c) ^ (d), a, b)
#define BITS6(x, a, b, c, d, e, f) \
    BITS4(x, a, b, c, d), BITS4((x) ^ (e), a, b, c, d), \
    BITS4((x) ^ (f), a, b, c, d), BITS4((x) ^ (e) ^ (f), a, b, c, d)
#define BYTE(a, b, c, d, e, f, g, h) \
    BITS6(0U, a, b, c, d, e, f), BITS6(g, a, b, c, d, e, f), \
    BITS6(h, a, b, c, d, e, f), BITS6((g) ^ (h), a, b, c, d, e, f)

/* What a byte adds to the remainder when so many more bytes follow it. */
static const uint32_t followed_by[8][256] = {
    {BYTE(0x77073096, 0xee0e612c, 0x076dc419, 0x0edb8832,
          0x1db71064, 0x3b6e20c8, 0x76dc4190, 0xedb88320)},
    {BYTE(0x191b3141, 0x32366282, 0x646cc504, 0xc8d98a08,
          0x4ac21251, 0x958424a2, 0xf0794f05, 0x3b83984b)},
    {BYTE(0x01c26a37, 0x0384d46e, 0x0709a8dc, 0x0e1351b8,
          0x1c26a370, 0x384d46e0, 0x709a8dc0, 0xe1351b80)},
    {BYTE(0xb8bc6765, 0xaa09c88b, 0x8f629757, 0xc5b428ef,
          0x5019579f, 0xa032af3e, 0x9b14583d, 0xed59b63b)},
    {BYTE(0x3d6029b0, 0x7ac05360, 0xf580a6c0, 0x30704bc1,
          0x60e09782, 0xc1c12f04, 0x58f35849, 0xb1e6b092)},
    {BYTE(0xcb5cd3a5, 0x4dc8a10b, 0x9b914216, 0xec53826d,
          0x03d6029b, 0x07ac0536, 0x0f580a6c, 0x1eb014d8)},
    {BYTE(0xa6770bb4, 0x979f1129, 0xf44f2413, 0x33ef4e67,
          0x67de9cce, 0xcfbd399c, 0x440b7579, 0x8816eaf2)},
    {BYTE(0xccaa009e, 0x4225077d, 0x844a0efa, 0xd3e51bb5,
          0x7cbb312b, 0xf9766256, 0x299dc2ed, 0x533b85da)},
};
/* clang-format on */

uint32_t
crc_extend(uint32_t crc, settle_str bytes)
{
    const unsigned char *at = (const unsigned char *)bytes.data;
    size_t left = bytes.size;

    crc = ~crc;
    for (; left >= 8; left -= 8, at += 8) {
        crc ^=
            (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
        crc = followed_by[3][at[4]] ^ followed_by[2][at[5]] ^ followed_by[1][at[6]] ^
              followed_by[0][at[7]] ^ followed_by[7][crc & 0xff] ^ followed_by[6][crc >> 8 & 0xff] ^
              followed_by[5][crc >> 16 & 0xff] ^ followed_by[4][crc >> 24];
    }
    for (; left > 0; left--, at++)
        crc = followed_by[0][(crc ^ *at) & 0xff] ^ crc >> 8;
    return ~crc;
}
