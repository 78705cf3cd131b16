/*
 * What the tables of glibc and musl are made from: their headers, and declarations of the symbols that
 * compilers and start-up code use without one. `scripts/make-c-library.ts` takes the address of all that this declares.
 */
#include <aio.h>
#include <arpa/inet.h>
#include <assert.h>
#include <complex.h>
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <fnmatch.h>
#include <fts.h>
#include <ftw.h>
#include <getopt.h>
#include <glob.h>
#include <grp.h>
#include <iconv.h>
#include <ifaddrs.h>
#include <inttypes.h>
#include <langinfo.h>
#include <libgen.h>
#include <libintl.h>
#include <link.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#if __has_include(<mcheck.h>)
#include <mcheck.h>
#endif
#include <monetary.h>
#include <mntent.h>
#include <mqueue.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <pwd.h>
#include <regex.h>
#include <resolv.h>
#include <sched.h>
#include <search.h>
#include <semaphore.h>
#include <setjmp.h>
#include <shadow.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/ipc.h>
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/msg.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/sendfile.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <syslog.h>
#include <termios.h>
#include <threads.h>
#include <time.h>
#include <uchar.h>
#include <ucontext.h>
#include <unistd.h>
#include <utime.h>
#include <utmp.h>
#include <utmpx.h>
#include <wchar.h>
#include <wctype.h>
#include <wordexp.h>
#ifdef __GLIBC__
#include <argp.h>
#include <argz.h>
#include <error.h>
#include <execinfo.h>
#include <gnu/libc-version.h>
#include <obstack.h>
#include <sys/single_threaded.h>
#endif

#define NORETURN __attribute__((noreturn))

/* With _GNU_SOURCE, the header gives this a union of every kind of socket address. */
#if defined __GLIBC__ && !defined _GNU_SOURCE
int accept4(int, struct sockaddr *, socklen_t *, int);
#endif

/* <libgen.h> hides the GNU version behind a macro. */
#ifdef __GLIBC__
#undef basename
char *basename(const char *);
#endif

/* Start-up and shut-down. */
NORETURN int __libc_start_main(int (*)(int, char **, char **), int, char **, void (*)(void), void (*)(void),
                               void (*)(void), void *);
int __cxa_atexit(void (*)(void *), void *, void *);
int __cxa_at_quick_exit(void (*)(void *), void *);
int __cxa_thread_atexit(void (*)(void *), void *, void *);
int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
void __cxa_finalize(void *);
int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
void __gmon_start__(void);
void _ITM_registerTMCloneTable(void *, size_t);
void _ITM_deregisterTMCloneTable(void *);
void *__tls_get_addr(void *);

/* Profiling. */
void mcount(void);
void _mcount(void);
void __fentry__(void);
void __monstartup(unsigned long, unsigned long);
void _mcleanup(void);
void __cyg_profile_func_enter(void *, void *);
void __cyg_profile_func_exit(void *, void *);

/* glibc's own checks. */
NORETURN void __stack_chk_fail_local(void);
NORETURN void __chk_fail(void);
NORETURN void __longjmp_chk(jmp_buf, int);
NORETURN void __fortify_fail(const char *);

/* What older and newer versions of glibc call. */
int __xstat(int, const char *, struct stat *);
int __lxstat(int, const char *, struct stat *);
int __fxstat(int, int, struct stat *);
int __fxstatat(int, int, const char *, struct stat *, int);
int __xmknod(int, const char *, mode_t, dev_t *);
int __pthread_key_create(pthread_key_t *, void (*)(void *));
extern char *__progname, *__progname_full;
int _IO_getc(FILE *);
int _IO_putc(int, FILE *);
char *__strdup(const char *);
char *__strndup(const char *, size_t);
char *gets(char *);
size_t strlcpy(char *, const char *, size_t);
size_t strlcat(char *, const char *, size_t);
size_t __strlcpy_chk(char *, const char *, size_t, size_t);
size_t __strlcat_chk(char *, const char *, size_t, size_t);
#if defined __GLIBC__ && defined _GNU_SOURCE
int __xstat64(int, const char *, struct stat64 *);
int __lxstat64(int, const char *, struct stat64 *);
int __fxstat64(int, int, struct stat64 *);
int __fxstatat64(int, int, const char *, struct stat64 *, int);
#endif

#include "runtime.h"

/* Types that no prototype mentions, and that a user may still name. */
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <sys/un.h>
#include <sys/user.h>
extern union {
  struct sockaddr_in in;
  struct sockaddr_in6 in6;
  struct sockaddr_un un;
  struct sockaddr_storage storage;
  struct linger linger;
  struct ip_mreq membership;
  struct iphdr ip;
  struct tcphdr tcp;
  struct udphdr udp;
  struct ifreq interface;
  struct ifconf interfaces;
  struct flock lock;
  struct inotify_event change;
  struct signalfd_siginfo signal;
  struct user_regs_struct registers;
  Elf64_Ehdr file;
  Elf64_Shdr section;
  Elf64_Sym symbol;
  Elf64_Rela relocation;
  Elf64_Dyn dynamic;
} __other_types;

/* The compiler lists the functions above by itself, but not the variables. */
__attribute__((used)) static void *const used_variables[] = {
    (void *)&stdin, (void *)&stdout, (void *)&stderr, &optarg, &optind, &opterr, &optopt, &tzname, &timezone, &daylight,
    &__other_types, &__progname, &__progname_full, (void *)&in6addr_any, (void *)&in6addr_loopback,
#ifdef __GLIBC__
    &__environ, &error_message_count, &__libc_single_threaded,
#endif
#ifdef _GNU_SOURCE
    &environ, &program_invocation_name, &program_invocation_short_name,
#endif
};
