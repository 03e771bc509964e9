// Plots, which are skipped, and the formats that are refused.
#include "compiler/pandas/io/io.h"
#include "compiler/pandas/registry.h"
#include "compiler/python/eval/eval.h"

#include <string.h>

static Value *skip_plot(Vm *vm, const Call *call) {
    (void)call;
    return py_skipped_plot(vm);
}

static Value *refuse_format(Vm *vm, const Call *call) {
    refuse(vm->context, "%s", call->method->name);
    if (strcasestr(call->method->name, "excel"))
        return py_hint(
            vm,
            "Excel files are not supported: save the sheet as CSV for read_csv, or write one with to_csv");
    return py_hint(vm,
                   "CSV, JSON, Parquet and database tables are supported; to_string gives a table as text");
}

bool method_is_refused_format(const Method *row) {
    return row->run == refuse_format;
}

#define PLOT(name, classes)                                                                                  \
    { #name, "", skip_plot, (classes) | METHOD_PROPERTY }
#define FORMAT(name, classes)                                                                                \
    { #name, "*args, **keywords", refuse_format, classes }

const Method skipped_methods[] = {
    PLOT(plot, ON_BOTH | PER_GROUP), PLOT(hist, ON_BOTH | PER_GROUP), PLOT(boxplot, ON_FRAME | PER_GROUP),
    PLOT(style, ON_FRAME),           FORMAT(to_excel, ON_BOTH),       FORMAT(to_pickle, ON_BOTH),
    FORMAT(to_html, ON_FRAME),       FORMAT(to_markdown, ON_BOTH),    FORMAT(to_latex, ON_BOTH),
    FORMAT(to_hdf, ON_BOTH),         FORMAT(to_feather, ON_FRAME),    {0},
};

const Method skipped_functions[] = {
    FORMAT(ExcelWriter, 0), FORMAT(ExcelFile, 0), FORMAT(read_excel, 0),   FORMAT(read_pickle, 0),
    FORMAT(read_html, 0),   FORMAT(read_hdf, 0),  FORMAT(read_feather, 0), {0},
};

static const Method plotting_members[] = {
    PLOT(andrews_curves, 0),
    PLOT(autocorrelation_plot, 0),
    PLOT(lag_plot, 0),
    PLOT(parallel_coordinates, 0),
    PLOT(register_matplotlib_converters, 0),
    PLOT(scatter_matrix, 0),
    {0},
};

const Module pandas_plotting_module = {"pandas.plotting", (const Method *const[]){plotting_members, NULL}};
