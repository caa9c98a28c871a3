#include "bell.h"

#include <pthread.h>

#ifdef _WIN32
#include <winsock2.h>
typedef SOCKET socket_handle;
#else
#include <sys/socket.h>
typedef int socket_handle;
#endif

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct bell *first, **end = &first;
static socket_handle wire = (socket_handle)-1;
static unsigned generation;

void
bell_ring(void *user)
{
    struct bell *bell = user;

    pthread_mutex_lock(&lock);
    if (!bell->is_ringing) {
        /* The reader empties the list for each byte, and a full socket has woken it already. */
        if (!first)
            (void)send(wire, "", 1, 0);
        bell->is_ringing = true;
        bell->next = NULL;
        *end = bell;
        end = &bell->next;
    }
    pthread_mutex_unlock(&lock);
}

static void
unlink_bell(struct bell **link)
{
    struct bell *bell = *link;

    bell->is_ringing = false;
    *link = bell->next;
    if (!bell->next)
        end = link;
}

void
bell_fini(struct bell *bell)
{
    struct bell **link = &first;

    pthread_mutex_lock(&lock);
    while (bell->is_ringing && *link && *link != bell)
        link = &(*link)->next;
    if (*link == bell)
        unlink_bell(link);
    pthread_mutex_unlock(&lock);
}

unsigned
bells_generation(void)
{
    return generation;
}

PyObject *
bells_connect(PyObject *Py_UNUSED(module), PyObject *descriptor)
{
    long long number = PyLong_AsLongLong(descriptor);

    if (PyErr_Occurred())
        return NULL;
    pthread_mutex_lock(&lock);
    wire = (socket_handle)number;
    pthread_mutex_unlock(&lock);
    return Py_NewRef(Py_None);
}

PyObject *
bells_forget(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    /* One of the parent's threads may have held the lock. */
    pthread_mutex_init(&lock, NULL);
    first = NULL;
    end = &first;
    wire = (socket_handle)-1;
    generation++;
    return Py_NewRef(Py_None);
}

PyObject *
bells_answer_next(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing))
{
    struct bell *bell;
    PyObject *result;

    pthread_mutex_lock(&lock);
    bell = first;
    if (bell)
        unlink_bell(&first);
    pthread_mutex_unlock(&lock);
    if (!bell)
        return Py_NewRef(Py_False);
    result = bell->answer(bell->owner);
    if (!result)
        PyErr_WriteUnraisable(NULL);
    Py_XDECREF(result);
    return Py_NewRef(Py_True);
}
