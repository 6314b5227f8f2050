/* Which modules may run when a store supplies them: those that this user has run from a model file, those of Situ's
 * library, and any under `--trust`. A module is known by a digest of its content, never by its name. */
#ifndef BASE_TRUST_H
#define BASE_TRUST_H

#include "base/bundle.h"

/* Once for each command, before it starts any worker, and for each call of the library. `all` is its `--trust`, which
 * holds in this thread. */
void trust_begin(bool all);

/* These give a digest to g_free(). The first covers the source and the user's headers. */
char *trust_digest_source(const Bundle *bundle);
/* `place` is NULL, or the path from which the library must be loaded because it needs others beside it. */
char *trust_digest_library(GBytes *library, const char *place);
char *trust_digest_server(const char *address);

/* Whether a store's module may run. */
bool trust_allows(const char *digest);
/* Whether trust_allows() has said no in this thread since trust_begin(). */
bool trust_was_withheld(void);
/* The user has run it from a model file. If the record cannot be written, that counts until the command ends. */
void trust_record(const char *digest);

/* For the workbench, which loads a model before the user has read it. From now on, in this process and those that it
 * forks, the modules of a model file must be trusted too, and so must its database servers. */
void trust_begin_asking(void);
bool trust_is_asking(void);
/* Notes a module or a server that the user is to be asked about. */
void trust_ask(const char *digest, const char *path);
/* Those noted since the last call, each as its digest, a space and its path. Free them with g_strfreev(). */
char **trust_take_questions(void);

#endif
