/* The extension's entry. ../settle/_native.pyi has the types of all that it gives to Python. */
#include "bell.h"
#include "store.h"
#include "turn.h"

static PyObject *
judge(PyObject *Py_UNUSED(module), PyObject *tuple)
{
    struct request request = {0};
    PyObject *verdict = NULL;

    if (convert_request(tuple, &request)) {
        PyThreadState *thread = PyEval_SaveThread();
        struct binding_reply reply = binding_judge(request.view);

        PyEval_RestoreThread(thread);
        verdict = reply_value(reply);
    }
    request_fini(&request);
    return verdict;
}

static PyMethodDef functions[] = {
    {"judge", judge, METH_O, NULL},
    {"new_config", config_new, METH_VARARGS, NULL},
    {"connect_bells", bells_connect, METH_O, NULL},
    {"forget_bells", bells_forget, METH_NOARGS, NULL},
    {"answer_next_bell", bells_answer_next, METH_NOARGS, NULL},
    {0},
};

/* The bells are the process's, so the module has no state for each interpreter. */
static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "settle._native",
    .m_size = -1,
    .m_methods = functions,
};

static bool
add_type(PyObject *module, PyType_Spec *spec)
{
    PyObject *type = PyType_FromSpec(spec);
    bool is_added = type && PyModule_AddType(module, (PyTypeObject *)type) == 0;

    Py_XDECREF(type);
    return is_added;
}

PyMODINIT_FUNC PyInit__native(void); /* NOLINT(readability-identifier-naming): Python's choice */

PyMODINIT_FUNC
PyInit__native(void)
{
    PyObject *module = PyModule_Create(&definition);

    if (module && (!add_type(module, &history_spec) || !add_type(module, &turn_spec) ||
                   PyModule_AddStringConstant(module, "version", settle_version()) < 0))
        Py_CLEAR(module);
    return module;
}
