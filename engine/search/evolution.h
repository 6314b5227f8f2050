/* The global part of a search. */
#ifndef ENGINE_SEARCH_EVOLUTION_H
#define ENGINE_SEARCH_EVOLUTION_H

#include "engine/search/search.h"

/* Runs every design, if all axes are whole and there are few. False if there are too many for that. */
bool search_all_designs(Search *search);
/* Shuffled complex evolution (SCE-UA; Duan, Sorooshian and Gupta 1992), until the values of its points agree within
 * this share. It leaves a quarter of the runs for a polish. */
void search_evolve(Search *search, double tolerance);

#endif
