#include "units/units.h"

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const Unit *unit(Units *units, const char *text) {
    g_autofree char *why = NULL;
    const Unit *parsed = unit_parse(units, text, &why);
    if (!parsed)
        fail_msg("%s", why);
    return parsed;
}

static void literals_convert_to_what_one_would_type(void **state) {
    static const char *const cases[][3] = {
        {"35 cm", "m", "0.35"},
        {"1.1 cm", "m", "0.011"},
        {"1 yr", "d", "365.25"},
        {"1 mo", "d", "30.4375"},
        {"2 Years", "mo", "24"},
        {"1 kyr", "d", "365250"},
        {"2 wk", "h", "336"},
        {"1 kWh", "MJ", "3.6"},
        {"1 cfs", "m3/s", "0.028316846592"},
        {"1 mph", "km/h", "1.609344"},
        {"3 lb", "kg", "1.36077711"},
        {"12 %", "", "0.12"},
        {"5 ‰", "%", "0.5"},
        {"7 ppm", "mg/kg", "7"},
        {"1.5 hm3", "1e6 m3", "1.5"},
        {"1 dam³", "ML", "1"},
        {"250 ha", "km^2", "2.5"},
        {"3 µg/L", "mg m-3", "3"},
        {"3 μg·L⁻¹", "ug/l", "3"},
        {"2 Mt", "10^3 t", "2000"},
        {"2.3 MEUR", "EUR", "2300000"},
        {"4 RUB/kg", "RUB/t", "4000"},
        {"150 L/person/d", "m3/(people d)", "0.15"},
        {"8 L/100km", "mL/km", "80"},
        {"3 trucks per hour", "truck/d", "72"},
        {"2 1/d", "1/wk", "14"},
        {"2/d", "wk-1", "14"},
        {"1.7 mm/d", "0.1 mm/d", "17"},
        {"1 meq/L", "eq/m3", "1"},
        {"41 degF", "degC", "5"},
        {"32 degF", "°C", "0"},
        {"-40 celsius", "degF", "-40"},
        {"20 degC", "K", "293.15"},
        {"273.151 K", "degC", "0.001"},
        {"21.5 degC", "0.1 degC", "215"},
        {"5 mm/d/degF", "mm/d/K", "9"},
        {"9 degF*d", "degC d", "5"},
        {"9 delta_degF", "degC", "5"},
        {"1 kilometres", "m", "1000"},
        {"1 mS/cm", "uS/cm", "1000"},
        {"1 mH2O", "mmH2O", "1000"},
        {"2 count_moose/km2", "count_moose/ha", "0.02"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double value = NAN;
        g_autofree char *why = NULL;
        if (!units_parse_value(*state, &(ValueType){.unit = cases[i][1]}, 0, cases[i][0], &value, &why))
            fail_msg("%s", why);
        if (value != strtod(cases[i][2], NULL))
            fail_msg("%s gave %.17g %s", cases[i][0], value, cases[i][1]);
    }
}

static void any_short_decimal_shifts_exactly(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        int digits = g_rand_int_range(random, 1, 1000000000), exponent = g_rand_int_range(random, -12, 6);
        g_autofree char *given = g_strdup_printf("%de%d", digits, exponent);
        g_autofree char *meant = g_strdup_printf("%" G_GINT64_FORMAT "e%d", digits * (gint64)864, exponent - 1);
        assert_true(unit_convert_literal(strtod(given, NULL), unit(*state, "L/s"), unit(*state, "m3/d")) ==
                    strtod(meant, NULL));
    }
}

static void misleading_spellings_are_refused_with_alternatives(void **state) {
    static const char *const cases[][2] = {
        {"Mm3", "hm3"},
        {"Mm3/yr", "hm3"},
        {"t/Mm2", "km2"},
        {"Gm3", "km3"},
        {"MCM", "hm3"},
        {"kt/yr", "1000 t"},
        {"USD/ton", "short_ton"},
        {"kiloton", "short_ton"},
        {"mm/a", "'yr'"},
        {"gal/min", "US_liquid_gallon"},
        {"GALLONS", "US_liquid_gallon"},
        {"liquid_gallon", "US_liquid_gallon"},
        {"Pints", "US_liquid_pint"},
        {"tOns", "short_ton"},
        {"MGD", "US_liquid_gallon"},
        {"MILS", "1e6"},
        {"RPM", "1/min"},
        {"cps", "1/s"},
        {"Revolutions/min", "360 deg"},
        {"L/cycle", "360 deg"},
        {"m3/pond", "count_pond"},
        {"C", "degC"},
        {"mm/d/F", "degF"},
        {"ppt", "g/kg"},
        {"oz/t", "ozt"},
        {"mt", "'Mt'"},
        {"pH", "no unit"},
        {"mg N/L", "substance"},
        {"mg-N/L", "substance"},
        {"mg N L-1", "substance"},
        {"t CO2", "substance"},
        {"kg/ha N", "two ways"},
        {"kg/m2 s", "two ways"},
        {"deg K", "angle"},
        {"degree day", "degC*d"},
        {"days since 2000-01-01", "values: date"},
        {"BZ", "logarithmic"},
        {"kph", "unknown"},
        {"Pb", "unknown"},
        {"persn", "'person'"},
        {"eur", "'EUR'"},
        {"$/t", "USD"},
        {"moose", "count_moose"},
        {"m^0.5", "whole"},
        {"m3/", "too soon"},
        {"(m", "not closed"},
        {"m)", "not opened"},
        {"0 m", "out of range"},
        {"m1000", "99"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *why = NULL;
        if (unit_parse(*state, cases[i][0], &why) || !strstr(why, cases[i][1]))
            fail_msg("'%s' gave: %s", cases[i][0], why);
    }
}

static void unlike_things_do_not_convert(void **state) {
    static const char *const cases[][2] = {
        {"m3/s", "s/m3"}, {"EUR", "USD"}, {"person", ""}, {"person", "truck"}, {"kg", "m"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_false(unit_same_dimension(unit(*state, cases[i][0]), unit(*state, cases[i][1])));
}

static void factors_are_exact(void **state) {
    Units *units = *state;
    Conversion shift = unit_conversion(unit(units, "cm"), unit(units, "m"));
    assert_true(shift.times == 1 && shift.over == 100 && shift.offset == 0);
    const Unit *load = unit_multiply(units, unit(units, "mg/L"), unit(units, "m3/s"));
    assert_true(conversion_apply(unit_conversion(load, unit(units, "kg/d")), 6) == 518.4);
    assert_true(conversion_apply(unit_conversion(unit(units, "degC"), unit(units, "degF")), 100) == 212);
    assert_true(unit_conversion(unit(units, "km3"), unit(units, "nL")).times == 1e21);
    assert_true(conversion_apply(unit_conversion(unit(units, "degree"), unit_one(units)), 180) == G_PI);
}

static void only_readings_have_offsets(void **state) {
    Units *units = *state;
    const Unit *celsius = unit(units, "degC"), *kelvin = unit(units, "K");
    const Unit *lapse = unit_multiply(units, unit(units, "K/km"), unit(units, "km"));
    assert_true(unit_is_reading(celsius) && !unit_is_reading(kelvin) && !unit_is_reading(unit(units, "degC/d")));
    assert_ptr_equal(lapse, unit_interval(units, celsius));
    assert_true(unit_conversion(lapse, celsius).offset == 0);
    assert_true(unit_conversion(kelvin, celsius).offset == -273.15);
}

static void products_keep_their_calendar_sense_and_a_name(void **state) {
    Units *units = *state;
    assert_int_equal(unit_months(unit_multiply(units, unit_one(units), unit(units, "yr"))), 12);
    assert_int_equal(unit_months(unit(units, "365.25 d")), 0);
    const Unit *yield = unit_multiply(units, unit(units, "ft/yr"), unit(units, "acre"));
    assert_true(unit_is_per_calendar_period(yield));
    assert_false(unit_is_per_calendar_period(unit_multiply(units, yield, unit(units, "yr"))));
    assert_string_equal(unit_name(yield), "ft*acre/yr");
    assert_ptr_equal(unit(units, unit_name(yield)), yield);
    assert_string_equal(unit_name(unit_power(units, unit(units, "ha"), 0.5)), "100 m");
    assert_null(unit_power(units, unit(units, "m"), 0.5));
    assert_ptr_equal(unit_divide(units, yield, yield), unit_one(units));
}

static void doubtful_values_are_refused(void **state) {
    static const char *const cases[] = {"1,5",   "1 200 m", "1.2.3", "nan",       "inf",       "0x10",
                                        "1e999", "",        "5 kg",  "5 ft 3 in", "2020-01-01"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double value = 0;
        g_autofree char *why = NULL;
        if (units_parse_value(*state, &(ValueType){.unit = "m"}, 0, cases[i], &value, &why))
            fail_msg("'%s' gave %g", cases[i], value);
    }
}

static void words_flags_and_dates_are_read(void **state) {
    ValueType category = {VALUE_CATEGORY, 2, (const char *const[]){"normal", "flood"}, ""};
    double value = 0;
    g_autofree char *why = NULL;
    assert_true(units_parse_value(*state, &category, 0, " flood ", &value, &why) && value == 1);
    assert_true(units_parse_value(*state, &(ValueType){.kind = VALUE_FLAG}, 0, "FALSE", &value, &why) && value == 0);
    assert_true(units_parse_value(*state, &(ValueType){.kind = VALUE_DATE}, 0, "1970-01-02", &value, &why) &&
                value == TIME_DAY);
    assert_false(units_parse_value(*state, &category, 0, "flod", &value, &why));
    assert_non_null(strstr(why, "did you mean 'flood'"));
}

static int open_units(void **state) {
    *state = units_new();
    return 0;
}

static int close_units(void **state) {
    units_free(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_convert_to_what_one_would_type),
        cmocka_unit_test(any_short_decimal_shifts_exactly),
        cmocka_unit_test(misleading_spellings_are_refused_with_alternatives),
        cmocka_unit_test(unlike_things_do_not_convert),
        cmocka_unit_test(factors_are_exact),
        cmocka_unit_test(only_readings_have_offsets),
        cmocka_unit_test(products_keep_their_calendar_sense_and_a_name),
        cmocka_unit_test(doubtful_values_are_refused),
        cmocka_unit_test(words_flags_and_dates_are_read),
    };
    return cmocka_run_group_tests(tests, open_units, close_units);
}
