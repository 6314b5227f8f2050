# Writes made-up heights in metres, with cells of 20 m: a slope that falls to the east, with a knoll on it.
BEGIN {
    print "ncols 100\nnrows 100\nxllcorner 511000\nyllcorner 7497000\ncellsize 20"
    for (y = 1990; y > 0; y -= 20)
        for (x = 10; x < 2000; x += 20)
            printf "%.1f%s", 190 - x / 50 + 15 * exp(-((x - 750) ^ 2 + (y - 1200) ^ 2) / 40000), (x < 1990 ? " " : "\n")
}
