/* The kernels as a Python module. It checks arrays' types and shapes, and releases the GIL while a kernel runs. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include "bytes.h"
#include "dense.h"
#include "sparse.h"
#include "strips.h"

enum { PORTABLE, AVX2, AVX512 };

/* The tests lower this, to run the builds that their processor would pass over. */
#ifndef BEST_ALLOWED
#define BEST_ALLOWED AVX512
#endif

#ifdef __x86_64__
#define USING(features) __attribute__((target(features)))
static int best_supported(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return PORTABLE;
    const int wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return smaller(BEST_ALLOWED, wide ? AVX512 : AVX2);
}
#else
#define USING(features)
static int best_supported(void) { return PORTABLE; }
#endif

#define RUN(kernel, job)                            \
    if (!PyErr_Occurred()) {                        \
        PyThreadState *state = PyEval_SaveThread(); \
        const int failed = kernel(job);             \
        PyEval_RestoreThread(state);                \
        if (failed) PyErr_NoMemory();               \
    }

/* Compiles a kernel for each kind of processor, and defines run_KERNEL to call the one that suits. */
#define RUNNER(kernel, Job)                                                                               \
    static int kernel##_portable(const Job *job) { return kernel(job, NARROW_LANES); }                    \
    USING("avx2,fma") static int kernel##_avx2(const Job *job) { return kernel(job, LANES); }             \
    USING(WITH_AVX512) static int kernel##_avx512(const Job *job) { return kernel(job, WIDE_LANES); }     \
    static void run_##kernel(const Job *job) {                                                            \
        static int (*const builds[])(const Job *) = {kernel##_portable, kernel##_avx2, kernel##_avx512};  \
        RUN(builds[best_supported()], job)                                                                \
    }

RUNNER(dense_cross, DenseCross)
RUNNER(dense_scores, DenseScores)
RUNNER(dense_product, DenseProduct)
RUNNER(strip_cross, StripCross)
RUNNER(strip_scores, StripScores)
RUNNER(sparse_cross, SparseCross)
RUNNER(sparse_product, SparseProduct)

enum { MOST_ARRAYS = 8, ANY = -1, READ = PyBUF_C_CONTIGUOUS, WRITE = PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE };

/* The arrays of one call. After the first error every further one is taken as empty, and no kernel runs. */
typedef struct {
    Py_buffer views[MOST_ARRAYS];
    int count;
} Arrays;

static void require(int holds) {
    if (!holds && !PyErr_Occurred())
        PyErr_SetString(PyExc_ValueError, "A kernel was given an array that does not fit.");
}

/* `formats` lists the type codes that will do. */
static const Py_buffer *take(Arrays *arrays, PyObject *array, int flags, const char *formats, Py_ssize_t length) {
    static const Py_buffer empty = {.itemsize = 1};
    Py_buffer *view = &arrays->views[arrays->count];
    if (PyErr_Occurred() || PyObject_GetBuffer(array, view, flags | PyBUF_FORMAT)) return &empty;
    arrays->count++;
    require(strlen(view->format) == 1 && strchr(formats, view->format[0]));
    require(length == ANY || view->len == length * view->itemsize);
    return view;
}

static double *doubles(Arrays *arrays, PyObject *array, int flags, Py_ssize_t length) {
    return take(arrays, array, flags, "d", length)->buf;
}

static double *doubles_or_null(Arrays *arrays, PyObject *array, Py_ssize_t length) {
    return array == Py_None ? NULL : doubles(arrays, array, READ, length);
}

static Dense dense(Arrays *arrays, PyObject *array, int flags, const char *formats) {
    const Py_buffer *view = take(arrays, array, flags, formats, ANY);
    require(view->ndim == 2);
    if (PyErr_Occurred()) return (Dense){0};
    const char *const codes = KIND_CODES;
    const Kind kind = strchr(codes, view->format[0]) - codes;
    return (Dense){view->buf, view->shape[0], view->shape[1], view->strides[0], view->strides[1], kind};
}

static Sparse sparse(Arrays *arrays, PyObject *parts[3], Py_ssize_t columns) {
    const Py_buffer *pointers = take(arrays, parts[0], READ, "lq", ANY);
    const Py_buffer *indices = take(arrays, parts[1], READ, "ilq", ANY);
    const Py_buffer *cells = take(arrays, parts[2], READ, "fd", indices->len / indices->itemsize);
    require(pointers->itemsize == sizeof(int64_t) && pointers->len > 0 && columns > 0);
    if (PyErr_Occurred()) return (Sparse){0};
    return (Sparse){pointers->buf, indices->buf, cells->buf, pointers->len / pointers->itemsize - 1, columns,
                    indices->itemsize == sizeof(int64_t), cells->format[0] == 'f'};
}

static PyObject *finish(Arrays *arrays) {
    while (arrays->count) PyBuffer_Release(&arrays->views[--arrays->count]);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *call_dense_cross(PyObject *module, PyObject *arguments) {
    PyObject *values, *origin, *roots, *out;
    if (!PyArg_ParseTuple(arguments, "OOOO", &values, &origin, &roots, &out)) return NULL;
    Arrays arrays = {0};
    DenseCross job = {dense(&arrays, values, PyBUF_STRIDES, "fd")};
    job.origin = doubles(&arrays, origin, READ, job.x.columns);
    job.roots = doubles_or_null(&arrays, roots, job.x.rows);
    job.out = doubles(&arrays, out, WRITE, (job.x.columns + 1) * job.x.columns);
    run_dense_cross(&job);
    return finish(&arrays);
}

static PyObject *call_dense_scores(PyObject *module, PyObject *arguments) {
    PyObject *values, *origin, *forward, *bias, *out;
    if (!PyArg_ParseTuple(arguments, "OOOOO", &values, &origin, &forward, &bias, &out)) return NULL;
    Arrays arrays = {0};
    DenseScores job = {dense(&arrays, values, PyBUF_STRIDES, "fd")};
    job.out = dense(&arrays, out, WRITE, "fd");
    require(job.out.rows == job.x.rows);
    job.origin = doubles(&arrays, origin, READ, job.x.columns);
    job.forward = doubles(&arrays, forward, READ, job.x.columns * rounded_up(job.out.columns, WIDE_LANES));
    job.bias = doubles(&arrays, bias, READ, job.out.columns);
    run_dense_scores(&job);
    return finish(&arrays);
}

static PyObject *call_dense_product(PyObject *module, PyObject *arguments) {
    PyObject *values, *origin, *weights, *vectors, *bias, *out;
    if (!PyArg_ParseTuple(arguments, "OOOOOO", &values, &origin, &weights, &vectors, &bias, &out)) return NULL;
    Arrays arrays = {0};
    DenseProduct job = {dense(&arrays, values, PyBUF_STRIDES, "fd")};
    job.origin = doubles(&arrays, origin, READ, job.x.columns);
    job.weights = doubles_or_null(&arrays, weights, job.x.rows);
    job.vectors = doubles(&arrays, vectors, READ, job.x.columns * WIDE_LANES);
    job.bias = doubles(&arrays, bias, READ, WIDE_LANES);
    job.out = doubles(&arrays, out, WRITE, (job.x.columns + 1) * WIDE_LANES);
    run_dense_product(&job);
    return finish(&arrays);
}

static PyObject *call_strip_cross(PyObject *module, PyObject *arguments) {
    PyObject *values, *origin, *roots, *out;
    if (!PyArg_ParseTuple(arguments, "OOOO", &values, &origin, &roots, &out)) return NULL;
    Arrays arrays = {0};
    StripCross job = {dense(&arrays, values, PyBUF_STRIDES, KIND_CODES)};
    const Py_buffer *shift = take(&arrays, origin, READ, "fd", job.x.columns);
    const Py_ssize_t width = rounded_up(job.x.columns, COMMON_STRIP);
    job.single = shift->itemsize == sizeof(float);
    job.origin = shift->buf;
    job.roots = doubles_or_null(&arrays, roots, job.x.rows);
    job.out = doubles(&arrays, out, WRITE, (width + 2) * width);
    run_strip_cross(&job);
    return finish(&arrays);
}

static PyObject *call_strip_scores(PyObject *module, PyObject *arguments) {
    PyObject *values, *origin, *forward, *bias, *out;
    if (!PyArg_ParseTuple(arguments, "OOOOO", &values, &origin, &forward, &bias, &out)) return NULL;
    Arrays arrays = {0};
    StripScores job = {dense(&arrays, values, PyBUF_STRIDES, KIND_CODES)};
    job.out = dense(&arrays, out, WRITE, "fd");
    require(job.out.rows == job.x.rows);
    const char *type = job.out.kind == FLOAT32 ? "f" : "d";
    job.origin = take(&arrays, origin, READ, type, job.x.columns)->buf;
    job.forward = take(&arrays, forward, READ, type, job.x.columns * rounded_up(job.out.columns, COMMON_STRIP))->buf;
    job.bias = doubles(&arrays, bias, READ, job.out.columns);
    run_strip_scores(&job);
    return finish(&arrays);
}

static int multiplies_bytes(void) { return best_supported() == AVX512 && has_byte_cross(); }

static PyObject *call_multiplies_bytes(PyObject *module, PyObject *nothing) {
    return PyBool_FromLong(multiplies_bytes());
}

static PyObject *call_byte_cross(PyObject *module, PyObject *arguments) {
    PyObject *values, *out;
    if (!PyArg_ParseTuple(arguments, "OO", &values, &out)) return NULL;
    Arrays arrays = {0};
    ByteCross job = {dense(&arrays, values, PyBUF_STRIDES, "B")};
    const Py_ssize_t width = rounded_up(job.x.columns, COMMON_STRIP);
    require(multiplies_bytes() && (job.x.column_stride == 1 || job.x.columns == 1));
    job.out = doubles(&arrays, out, WRITE, (width + 2) * width);
    RUN(byte_cross, &job)
    return finish(&arrays);
}

static PyObject *call_sparse_cross(PyObject *module, PyObject *arguments) {
    PyObject *parts[3], *origin, *roots, *out;
    Py_ssize_t columns;
    if (!PyArg_ParseTuple(arguments, "(OOOn)OOO", &parts[0], &parts[1], &parts[2], &columns, &origin, &roots, &out))
        return NULL;
    Arrays arrays = {0};
    require(columns <= WIDEST_PANEL);
    SparseCross job = {sparse(&arrays, parts, columns)};
    job.origin = doubles(&arrays, origin, READ, job.x.columns);
    job.roots = doubles_or_null(&arrays, roots, job.x.rows);
    job.out = doubles(&arrays, out, WRITE, (job.x.columns + 1) * job.x.columns);
    run_sparse_cross(&job);
    return finish(&arrays);
}

static PyObject *call_sparse_product(PyObject *module, PyObject *arguments) {
    PyObject *parts[3], *weights, *vectors, *scores, *out;
    Py_ssize_t columns;
    if (!PyArg_ParseTuple(arguments, "(OOOn)OOOO", &parts[0], &parts[1], &parts[2], &columns, &weights, &vectors,
                          &scores, &out))
        return NULL;
    Arrays arrays = {0};
    SparseProduct job = {sparse(&arrays, parts, columns)};
    job.weights = doubles_or_null(&arrays, weights, job.x.rows);
    job.vectors = doubles(&arrays, vectors, READ, job.x.columns * LANES);
    job.scores = doubles(&arrays, scores, WRITE, job.x.rows * LANES);
    job.out = doubles(&arrays, out, WRITE, job.x.columns * LANES);
    run_sparse_product(&job);
    return finish(&arrays);
}

static PyObject *instructions(PyObject *module, PyObject *nothing) {
    static const char *const names[] = {"portable", "AVX2", "AVX-512"};
    return PyUnicode_FromString(names[best_supported()]);
}

static PyMethodDef functions[] = {
    {"dense_cross", call_dense_cross, METH_VARARGS, NULL},
    {"dense_scores", call_dense_scores, METH_VARARGS, NULL},
    {"dense_product", call_dense_product, METH_VARARGS, NULL},
    {"strip_cross", call_strip_cross, METH_VARARGS, NULL},
    {"strip_scores", call_strip_scores, METH_VARARGS, NULL},
    {"byte_cross", call_byte_cross, METH_VARARGS, NULL},
    {"multiplies_bytes", call_multiplies_bytes, METH_NOARGS, NULL},
    {"sparse_cross", call_sparse_cross, METH_VARARGS, NULL},
    {"sparse_product", call_sparse_product, METH_VARARGS, NULL},
    {"instructions", instructions, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_compiled", .m_methods = functions};

PyMODINIT_FUNC PyInit__compiled(void) { return PyModule_Create(&definition); }
