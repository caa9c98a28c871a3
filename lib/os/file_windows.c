/* Paths are UTF-8, as SQLite's are, whatever the host's code page. */
#include "os/file.h"

#include <windows.h>

#include <aclapi.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

int
file_errno_of(int system_error)
{
    switch (system_error) {
    case ERROR_SUCCESS:
        return 0;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        return ENOENT;
    case ERROR_FILE_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    case ERROR_LOCK_VIOLATION:
        return EAGAIN;
    case ERROR_INVALID_NAME:
    case ERROR_NO_UNICODE_TRANSLATION:
        return EINVAL;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_NOT_ENOUGH_MEMORY:
        return ENOMEM;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    default:
        return EIO;
    }
}

/* These pass on what a call returned, and set `errno` if it failed. */
static bool
check(bool has_succeeded)
{
    if (!has_succeeded)
        errno = file_errno_of((int)GetLastError());
    return has_succeeded;
}

static bool
check_code(DWORD code)
{
    errno = file_errno_of((int)code);
    return code == ERROR_SUCCESS;
}

static wchar_t *
widen(const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = check(count > 0) ? calloc((size_t)count, sizeof *wide) : NULL;

    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

static char *
narrow(const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, -1, NULL, 0, NULL, NULL);
    char *text = check(size > 0) ? malloc((size_t)size) : NULL;

    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* Opens a file or folder; or, given its `security`, makes a new file. It gives NULL if it fails. */
static HANDLE
open_path(const char *path, DWORD access, void *security)
{
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, security, FALSE};
    wchar_t *wide = widen(path);
    HANDLE file;

    if (!wide)
        return NULL;
    file = CreateFileW(wide, access, SHARE_ALL, &attributes, security ? CREATE_NEW : OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (!check(file != INVALID_HANDLE_VALUE))
        file = NULL;
    free(wide);
    return file;
}

/* Closes what open_path() gave, and tells whether that was a file. */
static bool
close_path(HANDLE file)
{
    return file && CloseHandle(file);
}

bool
file_identify(const char *path, struct file_identity *out)
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, NULL);
    BY_HANDLE_FILE_INFORMATION facts;
    bool is_known = file && check(GetFileInformationByHandle(file, &facts));

    if (is_known)
        *out = (struct file_identity){facts.dwVolumeSerialNumber,
                                      (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow};
    close_path(file);
    return is_known;
}

bool
file_describe(const char *path, struct file_facts *out)
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, NULL);
    FILE_STANDARD_INFO facts;

    *out = (struct file_facts){0};
    if (file && GetFileType(file) == FILE_TYPE_DISK &&
        GetFileInformationByHandleEx(file, FileStandardInfo, &facts, sizeof facts))
        *out = (struct file_facts){facts.EndOfFile.QuadPart, !facts.Directory};
    return close_path(file);
}

/* Only a long path or a server's needs the prefix \\?\, which would puzzle a reader. */
static const wchar_t *
without_prefix(const wchar_t *path)
{
    const wchar_t *rest = path + strlen("\\\\?\\");

    return rest[1] == L':' && wcslen(rest) + sizeof "-journal" <= MAX_PATH ? rest : path;
}

char *
file_resolve(const char *path)
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, NULL);
    DWORD count = file ? GetFinalPathNameByHandleW(file, NULL, 0, 0) : 0;
    wchar_t *wide = file && check(count > 0) ? calloc(count + 1, sizeof *wide) : NULL;
    char *resolved = NULL;

    if (wide && check(GetFinalPathNameByHandleW(file, wide, count + 1, 0) > 0 && wide[0]))
        resolved = narrow(without_prefix(wide));
    free(wide);
    close_path(file);
    return resolved;
}

bool
file_may_create_beside(const char *resolved)
{
    char *folder = _strdup(resolved);
    bool is_allowed;

    if (!folder)
        return true; /* The attempt itself will tell. */
    strrchr(folder, '\\')[1] = '\0';
    is_allowed = close_path(open_path(folder, FILE_ADD_FILE, NULL));
    free(folder);
    return is_allowed;
}

/* A list that admits the process's user alone. The caller releases it with LocalFree(). */
static bool
new_private_list(ACL **out)
{
    wchar_t user[] = L"CURRENT_USER";
    EXPLICIT_ACCESSW entry;

    BuildExplicitAccessWithNameW(&entry, user, FILE_ALL_ACCESS, SET_ACCESS, NO_INHERITANCE);
    return check_code(SetEntriesInAclW(1, &entry, NULL, out));
}

/* It admits only those on the list, and inherits none from the folder. */
static void
init_security(SECURITY_DESCRIPTOR *security, ACL *list)
{
    InitializeSecurityDescriptor(security, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorDacl(security, TRUE, list, FALSE);
    SetSecurityDescriptorControl(security, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
}

bool
file_create_private(const char *path)
{
    SECURITY_DESCRIPTOR security;
    ACL *list;
    bool is_made;

    if (!new_private_list(&list))
        return false;
    init_security(&security, list);
    is_made = close_path(open_path(path, GENERIC_WRITE, &security));
    LocalFree(list);
    return is_made;
}

/* A volume that has no such lists, as on a memory stick, has nothing to set. */
static bool
set_access(const char *path, ACL *list)
{
    HANDLE file = open_path(path, READ_CONTROL | WRITE_DAC, NULL);
    DWORD abilities = FILE_PERSISTENT_ACLS;
    SECURITY_DESCRIPTOR security;
    bool is_set;

    if (!file)
        return false;
    GetVolumeInformationByHandleW(file, NULL, 0, NULL, NULL, &abilities, NULL, 0);
    init_security(&security, list);
    /* Under Wine, SetSecurityInfo() would add the folder's list, even if told not to. */
    is_set = !(abilities & FILE_PERSISTENT_ACLS) ||
             check(SetKernelObjectSecurity(
                 file, DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION, &security));
    close_path(file);
    return is_set;
}

bool
file_make_private(const char *path)
{
    ACL *list = NULL;
    bool is_private = new_private_list(&list) && set_access(path, list);

    LocalFree(list);
    return is_private;
}

void
file_match_access(const char *path, const char *model)
{
    HANDLE file = open_path(model, READ_CONTROL, NULL);
    void *security;
    ACL *list;

    if (file && GetSecurityInfo(file, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, NULL, NULL, &list,
                                NULL, &security) == ERROR_SUCCESS) {
        set_access(path, list);
        LocalFree(security);
    }
    close_path(file);
}

/* Only the low 32 bits of a handle have meaning, so it serves as a descriptor. */
int
file_open_for_locks(const char *path, enum file_lock strongest)
{
    HANDLE file =
        open_path(path, GENERIC_READ | (strongest == FILE_EXCLUSIVE ? GENERIC_WRITE : 0), NULL);

    return file ? HandleToLong(file) : FILE_NOT_OPEN;
}

bool
file_set_lock(int descriptor, struct file_range range, enum file_lock lock)
{
    HANDLE file = LongToHandle(descriptor);
    OVERLAPPED start = {.Offset = (DWORD)range.start, .OffsetHigh = (DWORD)(range.start >> 32)};
    DWORD size = (DWORD)range.size, size_high = (DWORD)(range.size >> 32);
    DWORD kind = lock == FILE_EXCLUSIVE ? LOCKFILE_EXCLUSIVE_LOCK : 0;

    if (lock == FILE_UNLOCKED)
        return check(UnlockFileEx(file, 0, size, size_high, &start));
    return check(LockFileEx(file, kind | LOCKFILE_FAIL_IMMEDIATELY, 0, size, size_high, &start));
}

void
file_close(int *descriptor)
{
    if (*descriptor != FILE_NOT_OPEN)
        CloseHandle(LongToHandle(*descriptor));
    *descriptor = FILE_NOT_OPEN;
}
