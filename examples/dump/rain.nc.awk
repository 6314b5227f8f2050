# Writes, for ncgen, three years of made-up daily rain as a climate model would: on a grid of longitude and latitude, in
# kg m-2 s-1, and with no leap days. It is wetter in autumn and in the west.
BEGIN {
    print "netcdf rain {\ndimensions: time = 1095; lat = 3; lon = 4;\nvariables:"
    print "double time(time); time:units = \"days since 2030-01-01\"; time:calendar = \"noleap\";"
    print "double lat(lat); lat:units = \"degrees_north\";"
    print "double lon(lon); lon:units = \"degrees_east\";"
    print "float pr(time, lat, lon); pr:units = \"kg m-2 s-1\";"
    print "data:\nlat = 67.57, 67.59, 67.61;\nlon = 33.22, 33.26, 33.30, 33.34;"
    for (day = 0; day < 1095; day++)
        printf "%s%d", (day ? ", " : "time = "), day
    for (day = 0; day < 1095; day++) {
        draw = (draw * 75 + 74) % 65537
        mm = draw % 5 < 2 ? (draw % 97) / 12 * (1 + 0.4 * sin((day - 170) / 58.1)) : 0
        for (cell = 0; cell < 12; cell++)
            printf "%s%.4g", (day || cell ? ", " : ";\npr = "), mm * (1.15 - 0.1 * (cell % 4)) / 86400
    }
    print ";\n}"
}
