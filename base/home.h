/* Finds what ships with Situ, from the place of the command or the shared library. A build folder is laid out like an
 * installation: `share/situ` and `lib/situ` lie in that file's folder or in the one above. Free the results with
 * g_free(); the files that they name may be missing. */
#ifndef BASE_HOME_H
#define BASE_HOME_H

#define HOME_PREFIX "situ:"

/* The folder "library", "rules" or "examples". */
char *home_folder(const char *name);
/* The file meant by `situ:NAME`, given NAME: in the library or the rules, perhaps with `.yaml` or `.clp` added. */
char *home_shipped_file(const char *name);
char *home_gdal_plugin(void);

#endif
