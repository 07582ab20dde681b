// The light bins: for each eye, tile and depth slice, one bit for each light that may reach it.
//
// With more than 32 lights a bin starts with index words, whose bits say which of its light words are not zero.
// Only those are written and read, so a bin's cost follows its own lights and not the scene's.

const uint INDEX_WORDS = BIN_WORDS > 1 ? (BIN_WORDS + 31) / 32 : 0;

uint bin_start(uint eye, uvec2 tile, uint slice) {
    return (((eye * BIN_TILES + tile.y) * BIN_TILES + tile.x) * BIN_SLICES + slice) * (INDEX_WORDS + BIN_WORDS);
}

uint take_lowest_bit(inout uint bits) {
    uint lowest = findLSB(bits);
    bits &= bits - 1;
    return lowest;
}
