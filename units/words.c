/* What each word in a unit means to a modeller. Lists are words between spaces. */
#include "base/words.h"
#include "units/private.h"

#include <string.h>

static const struct {
    const char *words;
    int64_t micros;
    int months;
} DURATIONS[] = {
    {"us", 1, 0},
    {"ms", 1000, 0},
    {"s sec secs second seconds", TIME_SECOND, 0},
    {"min mins minute minutes", TIME_MINUTE, 0},
    {"h hr hrs hour hours", TIME_HOUR, 0},
    {"d day days", TIME_DAY, 0},
    {"wk wks week weeks", 7 * TIME_DAY, 0},
    {"mo month months", TIME_MEAN_MONTH, 1},
    {"yr yrs year years", 12 * TIME_MEAN_MONTH, 12},
};

/* What UDUNITS lacks. */
static const struct {
    const char *words, *meaning;
} ADDITIONS[] = {
    {"Wh", "W*h"},
    {"ha", "1e4 m2"},
    {"lbs", "lb"},
    {"MMBtu", "1e6 Btu"},
    {"dimensionless", "1"},
    {"cfs cusec cusecs", "ft3/s"},
    {"kcfs", "1000 ft3/s"},
    {"AF", "43560 ft3"},
    {"TAF", "43560000 ft3"},
    {"MAF", "43560000000 ft3"},
    {"cumec cumecs", "m3/s"},
    {"mph", "mi/h"},
    {"ozt", "troy_ounce"},
    {"deg", "degree"},
    {"‰ permille", "0.001"},
    {"mmH2O", "0.1 cmH2O"},
    {"mH2O", "100 cmH2O"},
    {"delta_degC", "K2/K"},
    {"delta_degF", "degR2/degR"},
};

static const struct {
    const char *words, *advice;
} MISLEADING[] = {
    {"Mm", "is a megametre, so 'Mm3' would be 1e18 m3: write 'hm3' or '1e6 m3' for a million cubic metres, 'km2' for a "
           "million square metres, 'mm' for millimetres"},
    {"Gm Tm Pm", "puts its prefix on the metre before any power: write 'km3' or '1e9 m3' for a billion cubic metres"},
    {"mcm MMm", "is not a unit: write 'hm3' or '1e6 m3' for a million cubic metres"},
    {"bcm", "is not a unit: write 'km3' for a billion cubic metres, 'm3' for bank cubic metres"},
    {"kt kts kT", "could be a knot: write 'Gg' or '1000 t' for a thousand tonnes, 'knot' for the speed"},
    {"ton tons", "could be 907 kg: write 't' for 1000 kg, or 'short_ton' or 'long_ton'"},
    {"T mt MT", "is not a tonne: write 't' for tonnes, 'Mt' for a million of them, or 'tesla'"},
    {"a y", "is not a year here: write 'yr', or 'are' for 100 m2"},
    {"ka Ma Ga", "is not a number of years here: write 'kyr', 'Myr' or 'Gyr'"},
    {"gal gals gallon gallons liquid_gallon liquid_gallons",
     "has several sizes: write 'US_liquid_gallon' or 'UK_liquid_gallon', or 'cm/s2' for a galileo"},
    {"pt pint pints quart quarts cup cups gill gills liquid_pint liquid_pints liquid_quart liquid_quarts",
     "has several sizes: write one such as 'US_liquid_pint' or 'UK_liquid_quart'"},
    {"rpm rps cps rotation_per_second rotations_per_second",
     "could count turns or radians: write '1/min' or '1/s' to count turns, or a unit such as 'deg/s' for the angle"},
    {"turn turns rev revs revolution revolutions rotation rotations cycle cycles circle circles",
     "could be a count or 2 pi radians: leave it out to count turns, as in '1/min', or write '360 deg' for the angle"},
    {"grade grades", "is an angle: write '%' or 'g/t' for a slope or an ore's grade, or '0.9 deg'"},
    {"pond ponds bag bags pole poles perch perches rod rods chain chains",
     "is an old measure: write a count of things as in 'count_pond', or the size in N, kg or m"},
    {"Calorie Calories", "could be a kilocalorie: write 'kcal' or 'cal'"},
    {"gpm gpd mgd mgal", "has several sizes: write it out, as in 'US_liquid_gallon/min' or '1e6 UK_liquid_gallon/d'"},
    {"oz ounce ounces", "could be a volume: write 'ozt' (troy), 'avoirdupois_ounce' or 'floz'"},
    {"C", "is a coulomb: write 'degC' for a temperature, or 'coulomb'"},
    {"F", "is a farad: write 'degF' for a temperature, or 'farad'"},
    {"ppt", "could be parts per thousand or per trillion: write 'permille' or 'g/kg', or 'ng/kg' or 'pptv'"},
    {"Nm Sm", "is not a unit: write 'm3' for normal or standard cubic metres and say so in 'about', or 'N*m'"},
    {"gr", "is a grain: write 'g' for a gram, or 'grain'"},
    {"mil mils", "is a thousandth of an inch: write '1e6' for a million, or '0.001 in'"},
    {"mb b", "is not a pressure here: write 'mbar', 'hPa' or 'bar'"},
    {"u", "is the atomic mass unit: write 'amu', or join the prefix to its unit, as in 'ug'"},
    {"e", "is the charge of an electron: write a factor as in '1e6 m3'"},
    {"M mM uM µM μM", "is not a unit: write 'mol/L', 'mmol/L' or 'umol/L' for a molarity, '1e6' for a million"},
    {"pH ph PH dB dBA", "is logarithmic, so it cannot be scaled: give the resource no unit"},
    {"since after from ref", "would count from a moment: use 'values: date' for a date, or a plain duration"},
    {"$ € £ ¥ ₽", "is not a currency's code: write one such as 'USD', 'EUR', 'GBP', 'JPY' or 'RUB'"},
};

/* ISO 4217. */
static const char CURRENCIES[] =
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF "
    "CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK "
    "HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL "
    "MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON "
    "RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH "
    "UGX USD UYU UZS VED VES VND VUV WST XAF XCD XCG XDR XOF XPF YER ZAR ZMW ZWG ZWL";

/* Each also has a plural in `s` or `es`. */
static const char COUNTS[] =
    "person inhabitant resident household dwelling house building worker employee job customer visitor passenger "
    "patient student user case animal head cattle cow sheep pig reindeer bird fish egg individual organism tree plant "
    "stem seed cell particle vehicle car truck bus train wagon ship vessel container trip load batch shift blast event "
    "item piece unit machine pump well turbine bay berth bed order eq CFU MPN NTU FNU PSU";
static const char PERSONS[] = "people capita";
static const char COUNT_PREFIX[] = "count_";

static const struct {
    const char *symbol, *name;
    long double factor;
} PREFIXES[] = {
    {"P", "peta", 1e15L},  {"T", "tera", 1e12L},  {"G", "giga", 1e9L},   {"M", "mega", 1e6L},
    {"k", "kilo", 1e3L},   {"h", "hecto", 1e2L},  {"da", "deca", 10},    {"d", "deci", 1e-1L},
    {"c", "centi", 1e-2L}, {"m", "milli", 1e-3L}, {"u", "micro", 1e-6L}, {"µ", "micro", 1e-6L},
    {"μ", "micro", 1e-6L}, {"n", "nano", 1e-9L},  {"p", "pico", 1e-12L}, {"f", "femto", 1e-15L},
};

/* The symbols that take any prefix, and those that take only k, M and G, as currencies do. */
static const char METRIC[] = "m g s L l mol eq Pa bar N J W Wh eV cal V VA A S Ω ohm Hz Bq Gy Sv Ci rad lx";
static const char BULK[] = "t ha yr";

static const char COMMON[] =
    "m km cm mm ha L mL ML kg g mg ug t Mt s min h d wk mo yr K degC degF W kW MW kWh MWh J kJ "
    "MJ Pa hPa kPa MPa bar mol mmol ppm ppb cfs ft acre metre litre tonne gram percent degree";

static bool listed(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static bool own_dimension(Units *units, const char *name, Unit *unit, char **why) {
    int dimension = SI_DIMENSIONS;
    while (dimension < units->dimension_count && strcmp(units->dimensions[dimension], name) != 0)
        dimension++;
    if (dimension == MOST_DIMENSIONS) {
        *why = g_strdup_printf("'%s' is beyond the limit of %d currencies and counts in one model", name,
                               MOST_DIMENSIONS - SI_DIMENSIONS);
        return false;
    }
    if (dimension == units->dimension_count)
        units->dimensions[units->dimension_count++] = arena_string(units->arena, name);
    *unit = unit_of_dimension(dimension, 1);
    return true;
}

/* The currency or the count that the word names, to g_free(); or NULL. */
static char *counted_thing(const char *word) {
    size_t length = strlen(word);
    if (listed(PERSONS, word))
        return g_strdup("person");
    if (listed(CURRENCIES, word) || listed(COUNTS, word) ||
        (g_str_has_prefix(word, COUNT_PREFIX) && length > strlen(COUNT_PREFIX)))
        return g_strdup(word);
    for (size_t ending = 1; ending <= 2 && g_str_has_suffix(word, ending == 1 ? "s" : "es"); ending++) {
        g_autofree char *singular = g_strndup(word, length - ending);
        if (listed(COUNTS, singular))
            return g_steal_pointer(&singular);
    }
    return NULL;
}

/* Each find function gives false and leaves `*why` NULL for a word that it does not know. */
static bool find_unprefixed(Units *units, const char *word, Unit *unit, char **why) {
    g_autofree char *lower = g_ascii_strdown(word, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(DURATIONS); i++) {
        /* UDUNITS takes names in any case, and its `Year` is another length. */
        if (listed(DURATIONS[i].words, strlen(word) > 3 ? lower : word)) {
            *unit = unit_of_dimension(DIMENSION_TIME, (long double)DURATIONS[i].micros / TIME_SECOND);
            unit->months = unit->calendar_months = DURATIONS[i].months;
            unit->calendar_power = unit->months > 0;
            return true;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(MISLEADING); i++) {
        /* A short word is a symbol, whose case matters: `Mt` is not `mt`. */
        if (listed(MISLEADING[i].words, word) || (strlen(word) > 2 && listed(MISLEADING[i].words, lower))) {
            *why = g_strdup_printf("'%s' %s", word, MISLEADING[i].advice);
            return false;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ADDITIONS); i++)
        if (listed(ADDITIONS[i].words, word))
            return unit_read(units, ADDITIONS[i].meaning, unit, why);
    g_autofree char *thing = counted_thing(word);
    return thing ? own_dimension(units, thing, unit, why) : unit_database_find(word, unit, why);
}

/* What follows this prefix in the word, if the two go together; or NULL. */
static const char *after_prefix(const char *word, size_t prefix) {
    const char *name = PREFIXES[prefix].name, *symbol = PREFIXES[prefix].symbol;
    if (g_str_has_prefix(word, name) && strlen(word) > strlen(name) + 2)
        return word + strlen(name);
    if (!g_str_has_prefix(word, symbol))
        return NULL;
    const char *rest = word + strlen(symbol);
    bool bulk = listed("k M G", symbol) && (listed(BULK, rest) || listed(CURRENCIES, rest));
    return bulk || listed(METRIC, rest) ? rest : NULL;
}

static bool find_prefixed(Units *units, const char *word, Unit *unit, char **why) {
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES) && !*why; i++) {
        const char *rest = after_prefix(word, i);
        if (rest && find_unprefixed(units, rest, unit, why)) {
            unit->scale *= PREFIXES[i].factor;
            unit->months = 0;
            return true;
        }
    }
    return false;
}

static char *describe_unknown(const char *word) {
    g_autofree char *all = g_strjoin(" ", COMMON, COUNTS, PERSONS, CURRENCIES, NULL);
    g_auto(GStrv) known = g_strsplit(all, " ", -1);
    const char *near = words_nearest(word, (const char *const *)known, g_strv_length(known));
    g_autofree char *suggestion = near ? g_strdup_printf("did you mean '%s'? ", near) : g_strdup("");
    if (!words_is_name(word) || g_utf8_strlen(word, -1) < 4)
        return near ? g_strdup_printf("unknown unit '%s'; did you mean '%s'?", word, near)
                    : g_strdup_printf("unknown unit '%s'", word);
    return g_strdup_printf("unknown unit '%s'; %s%s count of things is written '%s%s'", word, suggestion,
                           near ? "A new" : "a new", COUNT_PREFIX, word);
}

bool unit_look_up(Units *units, const char *word, Unit *unit, char **why) {
    *why = NULL;
    if (!find_unprefixed(units, word, unit, why) && !find_prefixed(units, word, unit, why)) {
        *why = *why ? *why : describe_unknown(word);
        return false;
    }
    unit->factor = 1;
    unit->terms[0] = (UnitTerm){arena_string(units->arena, word), 1};
    unit->term_count = 1;
    return true;
}
