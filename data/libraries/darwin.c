/* The functions of libSystem, libc++abi and libobjc that get prototypes. scripts/make-c-library.ts reads this. */
#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>
#include <aio.h>
#include <arpa/inet.h>
#include <copyfile.h>
#include <crt_externs.h>
#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <execinfo.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <ftw.h>
#include <getopt.h>
#include <glob.h>
#include <grp.h>
#include <iconv.h>
#include <ifaddrs.h>
#include <langinfo.h>
#include <libgen.h>
#include <libproc.h>
#include <monetary.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <pwd.h>
#include <regex.h>
#include <sched.h>
#include <search.h>
#include <semaphore.h>
#include <spawn.h>
#include <strings.h>
#include <sys/event.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysctl.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <syslog.h>
#include <termios.h>
#include <unistd.h>
#include <utime.h>
#include <uuid/uuid.h>
#include <wordexp.h>
#include <xlocale.h>
#include <Block.h>
#include <CommonCrypto/CommonDigest.h>
#include <dispatch/dispatch.h>
#include <mach-o/dyld.h>
#include <mach/mach_time.h>
#include <malloc/malloc.h>
#include <objc/message.h>
#include <objc/runtime.h>
#include <os/lock.h>

#define NORETURN __attribute__((noreturn))

#include "runtime.h"

int __cxa_atexit(void (*)(void *), void *, void *);
void _tlv_atexit(void (*)(void *), void *);
void __bzero(void *, size_t);
size_t __strlcpy_chk(char *, const char *, size_t, size_t);
size_t __strlcat_chk(char *, const char *, size_t, size_t);
int __sprintf_chk(char *, int, size_t, const char *, ...);
int __snprintf_chk(char *, size_t, int, size_t, const char *, ...);
int __vsprintf_chk(char *, int, size_t, const char *, va_list);
int __vsnprintf_chk(char *, size_t, int, size_t, const char *, va_list);
NORETURN void _ZNSt3__122__libcpp_verbose_abortEPKcz(const char *, ...);
NORETURN void _ZNSt3__120__throw_system_errorEiPKc(int, const char *);
NORETURN void _ZNSt3__121__throw_runtime_errorEPKc(const char *);

/* Probes of the stack, which keep all registers. The first is arm64's. */
void __chkstk_darwin(void);
void ___chkstk_darwin(void);

/* What Objective-C compiles to. */
id objc_alloc(Class);
id objc_allocWithZone(Class);
id objc_alloc_init(Class);
id objc_opt_new(Class);
id objc_opt_self(id);
Class objc_opt_class(id);
BOOL objc_opt_isKindOfClass(id, Class);
BOOL objc_opt_respondsToSelector(id, SEL);
id objc_retain(id);
id objc_retainBlock(id);
void objc_release(id);
id objc_autorelease(id);
id objc_retainAutorelease(id);
id objc_autoreleaseReturnValue(id);
id objc_retainAutoreleaseReturnValue(id);
id objc_retainAutoreleasedReturnValue(id);
id objc_claimAutoreleasedReturnValue(id);
id objc_unsafeClaimAutoreleasedReturnValue(id);
void objc_storeStrong(id *, id);
id objc_initWeak(id *, id);
id objc_loadWeakRetained(id *);
void objc_copyWeak(id *, id *);
void objc_moveWeak(id *, id *);
void objc_destroyWeak(id *);
void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *);
id objc_getProperty(id, SEL, ptrdiff_t, BOOL);
void objc_setProperty_atomic(id, SEL, id, ptrdiff_t);
void objc_setProperty_atomic_copy(id, SEL, id, ptrdiff_t);
void objc_setProperty_nonatomic(id, SEL, id, ptrdiff_t);
void objc_setProperty_nonatomic_copy(id, SEL, id, ptrdiff_t);
int objc_sync_enter(id);
int objc_sync_exit(id);
id objc_begin_catch(void *);
void objc_end_catch(void);
NORETURN void objc_exception_throw(id);
NORETURN void objc_exception_rethrow(void);
NORETURN void objc_terminate(void);

extern char **environ;
extern unsigned long __stack_chk_guard;

/* The compiler lists the functions above by itself, but not the variables. */
__attribute__((used)) static void *const used_variables[] = {
    &__stdinp, &__stdoutp, &__stderrp, &optarg, &optind, &opterr, &optopt, &optreset, &tzname, &daylight, &environ,
    &__stack_chk_guard, &_DefaultRuneLocale, (void *)&in6addr_any, (void *)&in6addr_loopback,
};
