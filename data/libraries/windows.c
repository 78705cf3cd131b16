/* The Windows API and C runtime, from mingw-w64's headers. scripts/make-windows-library.ts makes the tables of it. */
#ifdef KERNEL
#include <ntifs.h>
#else
#include <winsock2.h>
#include <ws2tcpip.h>
#include <mswsock.h>
#include <windows.h>
#include <winternl.h>
#define SECURITY_WIN32
#include <aclapi.h>
#include <bcrypt.h>
#include <commctrl.h>
#include <dbghelp.h>
#include <iphlpapi.h>
#include <lm.h>
#include <ncrypt.h>
#include <psapi.h>
#include <sddl.h>
#include <security.h>
#include <setupapi.h>
#include <shlobj.h>
#include <shlwapi.h>
#include <tlhelp32.h>
#include <userenv.h>
#include <wtsapi32.h>
/* These two define the same names. */
#ifdef HTTP
#include <winhttp.h>
#else
#include <wininet.h>
#endif

#include <assert.h>
#include <conio.h>
#include <ctype.h>
#include <direct.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <io.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <mbstring.h>
#include <process.h>
#include <search.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/timeb.h>
#include <sys/utime.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

/* What compilers and the start-up code call, and no public header declares. */
#define NORETURN __attribute__((noreturn))
typedef void (*_PVFV)(void);
typedef int (*_PIFV)(void);
void _initterm(_PVFV *first, _PVFV *last);
int _initterm_e(_PIFV *first, _PIFV *last);
void _lock(int number);
void _unlock(int number);
NORETURN void _amsg_exit(int error);
void __set_app_type(int type);
void _set_app_type(int type);
void __setusermatherr(int (*handler)(struct _exception *));
int __getmainargs(int *argc, char ***argv, char ***envp, int expand, void *startup);
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***envp, int expand, void *startup);
int _configure_narrow_argv(int mode);
int _configure_wide_argv(int mode);
int _initialize_narrow_environment(void);
int _initialize_wide_environment(void);
char **_get_initial_narrow_environment(void);
wchar_t **_get_initial_wide_environment(void);
char *_get_narrow_winmain_command_line(void);
wchar_t *_get_wide_winmain_command_line(void);
int *__p__commode(void);
int _set_new_mode(int mode);
int _callnewh(size_t size);
int _crt_atexit(_PVFV function);
int _crt_at_quick_exit(_PVFV function);
int _seh_filter_exe(unsigned long code, struct _EXCEPTION_POINTERS *pointers);
int _seh_filter_dll(unsigned long code, struct _EXCEPTION_POINTERS *pointers);
int _XcptFilter(unsigned long code, struct _EXCEPTION_POINTERS *pointers);
int ___mb_cur_max_func(void);
unsigned ___lc_codepage_func(void);
void _invalid_parameter_noinfo(void);
NORETURN void _invalid_parameter_noinfo_noreturn(void);
NORETURN void terminate(void);
NORETURN void __std_terminate(void);
NORETURN void _CxxThrowException(void *object, void *info);
int _purecall(void);
void **__current_exception(void);
void **__current_exception_context(void);
void __std_exception_copy(const void *from, void *to);
void __std_exception_destroy(void *data);
void __std_type_info_destroy_list(void *list);
int __std_type_info_compare(const void *left, const void *right);
void *__RTDynamicCast(void *object, long offset, void *from, void *to, int is_reference);
void *__RTtypeid(void *object);
int __intrinsic_setjmp(jmp_buf buffer, void *frame);
EXCEPTION_DISPOSITION __CxxFrameHandler3(EXCEPTION_RECORD *record, void *frame, CONTEXT *context, void *dispatcher);
EXCEPTION_DISPOSITION __CxxFrameHandler4(EXCEPTION_RECORD *record, void *frame, CONTEXT *context, void *dispatcher);
#endif
