# Writes out TIME_TEXT(x) in the store's schema: time_format() in plain SQL. SQLite's calendar is sound for the years
# 1600 to 9999, so others are moved into that range by whole cycles of 400 years.
/^ *--/d
s/TIME_TEXT\((\w+(\([^()]*\))?)\)/CASE WHEN \1 % 1000000 = 0 AND \1 BETWEEN -11676096000000000 AND 253402300799000000\
    THEN strftime('%Y-%m-%dT%H:%M:%S', \1 \/ 1000000, 'unixepoch')\
    ELSE printf('%04d', strftime('%Y', IN_CYCLE{\1}, 'unixepoch') + (SECONDS{\1} - IN_CYCLE{\1}) \/ 12622780800 * 400)\
    || strftime('-%m-%dT%H:%M:%S', IN_CYCLE{\1}, 'unixepoch') || rtrim(rtrim(printf('.%06d', MICROS{\1}), '0'), '.') END/g
s/IN_CYCLE\{([^}]*)\}/(SECONDS{\1} % 12622780800 + 12622780800) % 12622780800/g
s/SECONDS\{([^}]*)\}/(\1 - MICROS{\1}) \/ 1000000/g
s/MICROS\{([^}]*)\}/(\1 % 1000000 + 1000000) % 1000000/g
