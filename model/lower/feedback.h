/* Finding the plain formulas through which a stock's amount bears on its own rate. */
#ifndef MODEL_LOWER_FEEDBACK_H
#define MODEL_LOWER_FEEDBACK_H

#include "model/formula/drafts.h"

typedef struct Feedback Feedback;
Feedback *feedback_new(Model *model);
void feedback_free(Feedback *feedback);
/* The plain processes between a stock and its rate, each after its inputs. The list lasts until the next call. */
Ids feedback_find(Feedback *feedback, const ProcessDraft *stock);

#endif
