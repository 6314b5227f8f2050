/* GDAL reads a word in an ASCII grid as 0, and passes over surplus cells, which moves all the rows after them. */
#include <stdio.h>

#include "gis/gdal/raster_parts.h"

/* GDAL takes a decimal comma, and GRASS's word for no data. */
static bool is_cell(char *word) {
    char *end = NULL, *comma = strchr(word, ',');
    if (comma)
        *comma = '.';
    (void)g_ascii_strtod(word, &end);
    if (comma)
        *comma = ',';
    return !*end || g_str_equal(word, "null");
}

bool ascii_grid_check(const char *path, size_t cells, char **why) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    g_autofree char *line = NULL;
    size_t room = 0, count = 0;
    for (size_t number = 1; !*why && getline(&line, &room, file) >= 0; number++) {
        char *rest = NULL;
        for (char *word = strtok_r(line, " \t\r\n\x1A", &rest); word && !*why;
             word = strtok_r(NULL, " \t\r\n\x1A", &rest)) {
            if (is_cell(word))
                count++;
            else if (!count && g_regex_match_simple("^(n(cols|rows)|[xy]llc(orner|enter)|cellsize|d[xy]|nodata_value)$",
                                                    word, G_REGEX_CASELESS | G_REGEX_RAW, 0))
                (void)strtok_r(NULL, " \t\r\n", &rest);
            else
                raster_refuse(why, "line %zu has '%.40s', which is not a number", number, word);
        }
    }
    (void)fclose(file);
    return !*why &&
           (count == cells || raster_refuse(why, "it has %zu cells, but its ncols and nrows make %zu", count, cells));
}
