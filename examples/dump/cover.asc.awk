# Writes a made-up map of land cover, with cells of 10 m: forest (1), an oval bog (2) and a tarn (3).
BEGIN {
    print "ncols 200\nnrows 200\nxllcorner 511000\nyllcorner 7497000\ncellsize 10"
    for (y = 1995; y > 0; y -= 10)
        for (x = 5; x < 2000; x += 10) {
            bog = ((x - 1380) / 300) ^ 2 + ((y - 930) / 420) ^ 2
            printf "%d%s", (bog < 0.04 ? 3 : bog < 1 ? 2 : 1), (x < 1995 ? " " : "\n")
        }
}
