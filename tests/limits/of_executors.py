"""The limits in docs/rules.md and modules.md, and those on the memory and the snapshots of a run."""
import os

from trial import GIB, MIB, limit, model, padded, series, set_variables, stored, write

ANSWER = "(defrule answer => (assert (y (abs 1.0))))\n"  # computed, so that any pattern of y may match


def rules(text: str) -> list[str]:
    write("rules.clp", text)
    return model("resources: {y: {rules: rules.clp}}")


def action(text: str, before: str = "") -> list[str]:
    return rules(f"{before}(defrule act => {text} (assert (y 1.0)))")


def module(before: str = "", fields: str = "", resources: str = "", step: str = "") -> list[str]:
    write("module.c", f"#include <situ/module.h>\n{before}\n"
          'static const situ_port outputs[] = {{.name = "y"}, {0}};\n'
          f"static int step(situ_call *call) {{ {step} call->out[0] = 1; return SITU_OK; }}\n"
          f"SITU_MODULE(.outputs = outputs, .step = step, {fields});\n")
    return model(f"resources: {{y: {{module: module.c}}, {resources}}}")


@limit(4 * MIB, "4 MiB")
def rule_file_bytes(n: int) -> list[str]:
    return rules(padded(ANSWER, n, ";"))


@limit(2000, "2000 rules and other definitions")
def rule_count(n: int) -> list[str]:
    return rules(ANSWER + series("(defrule r@ (y @.0) => )", n - 1, "\n"))


@limit(100, "nested more than 100 deep")
def rule_brackets(n: int) -> list[str]:
    return action("(+ 1 " * (n - 1) + "1" + ")" * (n - 1))


@limit(1024, "more than 1024 alternatives")
def rule_alternatives(n: int) -> list[str]:
    return rules(f"{ANSWER}(defrule many (or {series('(y @.0)', n, ' ')}) => )")


@limit(1_000_000, "limit of 1000000 firings", status=1, costly=True)
def rule_firings(n: int) -> list[str]:
    return action("(assert (i 1))", f"(defrule count ?f <- (i ?i&:(< ?i {n})) => (retract ?f) (assert (i (+ ?i 1))))")


@limit(4_999_000, "limit of 5000000 steps", by=1001, status=1, costly=True)
def rule_work(n: int) -> list[str]:
    return action(f"(loop-for-count {n} do)")


@limit(250_000, "limit of 250000 facts", status=1, costly=True)
def rule_facts(n: int) -> list[str]:
    return action(f"(loop-for-count (?i {n - 2}) (assert (i ?i)))")  # with the output, and the initial fact of CLIPS


@limit(500, "limit of 500 nested calls", status=1)
def rule_recursion(n: int) -> list[str]:
    return action(f"(down {n})", "(deffunction down (?n) (if (> ?n 1) then (down (- ?n 1))))")


@limit(20, "limit of 768 KB", by=400, status=1)
def rule_stack(n: int) -> list[str]:
    """How many calls fill it depends on the compiler."""
    body = "(+ 1 " * 90 + "(down (- ?n 1))" + ")" * 90
    return action(f"(down {n})", f"(deffunction down (?n) (if (> ?n 1) then {body} else 0))")


@limit(999, "in 'format' is at most 999", status=1)
def rule_format_width(n: int) -> list[str]:
    return action(f'(format t "%{n}d" 1)')


@limit(MIB, "bytes of printed text", status=1)
def rule_printing(n: int) -> list[str]:
    return action(f'(loop-for-count {n // 64} (printout t "{"x" * 64}")) (printout t "{"x" * (n % 64)}")')


def judged_words(words: int) -> str:
    """Two categories whose pairs of words the search for gaps must try: a hundred for each word."""
    write("rules.clp", "(defrule answer (a ?) (b ?) => (assert (y 1.0)))")
    return f"a: {{values: [{series('w@', 100)}], ask: A}}, b: {{values: [{series('w@', words)}], ask: B}}"


@limit(20_000, "the budget allowed 20000 trials", by=100, status=0)
def trials_for_gaps(n: int) -> list[str]:
    model(f"resources: {{{judged_words(n // 100)}, y: {{rules: rules.clp, inputs: [a, b]}}}}")
    return ["check", "model.yaml"]


@limit(5, "the model's budget of trials is spent", status=0)
def full_searches_for_gaps(n: int) -> list[str]:
    categories = judged_words(200)
    for number in range(1, n + 1):
        write(f"{number}.clp", f"(defrule answer (a ?) (b ?) => (assert (y{number} 1.0)))")
    model(f"resources: {{{categories}, {series('y@: {rules: @.clp, inputs: [a, b]}', n)}}}")
    return ["check", "model.yaml"]


@limit(1000, "more than 1000 files")
def module_files(n: int) -> list[str]:
    for number in range(1, n):
        write(f"{number}.h", f"/* {number} */\n")
    return module(series('#include "@.h"', n - 1, "\n"))


@limit(256 * MIB, "limit of 256 MiB", costly=True)
def module_file_bytes(n: int) -> list[str]:
    write("large.h", padded("", n, "//"))
    return module('#include "large.h"')


@limit(1000, "over 1000 ports")
def module_inputs(n: int) -> list[str]:
    ports = series('{.name = "x@"}', n)
    return module(f"static const situ_port inputs[] = {{{ports}, {{0}}}};", ".inputs = inputs", series("x@: 1", n))


@limit(1000, "over 1000 ports")
def module_outputs(n: int) -> list[str]:
    ports = series('{.name = "x@"}', n)
    write("module.c", f"#include <situ/module.h>\nstatic const situ_port outputs[] = {{{ports}, {{0}}}};\n"
          f"static int step(situ_call *call) {{ for (int i = 0; i < {n}; i++) call->out[i] = 1; return SITU_OK; }}\n"
          "SITU_MODULE(.outputs = outputs, .step = step);\n")
    return model(f"resources: {{{series('x@: {}', n)}}}\nprocesses: {{p: {{module: module.c}}}}")


@limit(GIB, "'state_size'", costly=True)
def module_state(n: int) -> list[str]:
    return module(fields=f".state_size = {n}")


@limit(999_000_000, "over the limit of 1 GB for a snapshot", by=1_000_000, status=0, costly=True)
def snapshot_bytes(n: int) -> list[str]:
    return [*module(fields=f".state_size = {n}"), "--until", "2020-01-01T12:00"]


@limit(999_000_000, "a changed model cannot take it over", by=1_000_000, costly=True)
def bytes_taken_over(n: int) -> list[str]:
    run = module(fields=f".state_size = {n}", resources="k: 1")
    return ["resume", stored([*run, "--until", "2020-01-01T12:00"]), "--set", "k=2"]


DEFAULT_MEBIBYTES = min(4096, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 // MIB)


@limit(DEFAULT_MEBIBYTES - 64, f"the memory limit of {DEFAULT_MEBIBYTES} MB", by=64, status=1, costly=True)
def resident_mebibytes(n: int) -> list[str]:
    set_variables(SITU_MEMORY_LIMIT="", SITU_TIME_LIMIT="0")
    return module("#include <stdlib.h>\n#include <unistd.h>",
                  step=f"volatile char *all = malloc({n * MIB}); for (long i = 0; i < {n * MIB}; i += 4096) all[i] = 1; sleep(1);")
