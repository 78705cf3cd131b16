/*
 * The types of Android's C library on 64-bit machines, and the functions that only it has. Its other prototypes are
 * POSIX's: the script takes from musl's headers each one whose typedefs are all defined here. A struct that is not
 * defined here stays incomplete.
 */

#define NORETURN __attribute__((noreturn))

typedef unsigned char uint8_t, cc_t;
typedef unsigned short uint16_t, sa_family_t, in_port_t;
typedef int int32_t, pid_t, clockid_t, key_t, sig_atomic_t, nl_item, pthread_key_t, pthread_once_t, pthread_barrierattr_t;
typedef unsigned uint32_t, uid_t, gid_t, id_t, mode_t, nlink_t, socklen_t, in_addr_t, nfds_t, wint_t, tcflag_t, speed_t,
    useconds_t;
typedef long int64_t, intmax_t, intptr_t, ssize_t, off_t, fpos_t, time_t, clock_t, suseconds_t, wctype_t, pthread_t,
    pthread_mutexattr_t, pthread_condattr_t, pthread_rwlockattr_t;
typedef unsigned long uint64_t, uintmax_t, size_t, dev_t, ino_t, rlim_t, eventfd_t;
typedef __WCHAR_TYPE__ wchar_t;
typedef __builtin_va_list va_list;
typedef void *timer_t;

typedef struct __sFILE { char __private[152]; } __attribute__((aligned(8))) FILE;
typedef struct DIR DIR;
typedef struct __locale_t *locale_t;
typedef struct __iconv_t *iconv_t;
typedef struct { unsigned char __seq[4], __reserved[4]; } mbstate_t;
typedef struct { int quot, rem; } div_t;
typedef struct { long quot, rem; } ldiv_t;
typedef struct { long long quot, rem; } lldiv_t;
typedef struct { unsigned long fds_bits[16]; } fd_set;
typedef struct { const char *dli_fname; void *dli_fbase; const char *dli_sname; void *dli_saddr; } Dl_info;
typedef struct { int re_magic; size_t re_nsub; const char *re_endp; struct re_guts *re_g; } regex_t;
typedef struct { off_t rm_so, rm_eo; } regmatch_t;

typedef struct {
  uint32_t flags;
  void *stack_base;
  size_t stack_size, guard_size;
  int32_t sched_policy, sched_priority;
  char __reserved[16];
} pthread_attr_t;
typedef struct { int32_t __private[10]; } pthread_mutex_t;
typedef struct { int32_t __private[12]; } pthread_cond_t;
typedef struct { int32_t __private[14]; } pthread_rwlock_t;
typedef struct { int64_t __private[4]; } pthread_barrier_t;
typedef struct { int64_t __private; } pthread_spinlock_t;
typedef struct { unsigned count; int __reserved[3]; } sem_t;

typedef struct { unsigned long sig[1]; } sigset_t;
typedef struct siginfo siginfo_t;
typedef struct sigaltstack { void *ss_sp; int ss_flags; size_t ss_size; } stack_t;
struct sigaction {
  int sa_flags;
  union { void (*sa_handler)(int); void (*sa_sigaction)(int, siginfo_t *, void *); };
  sigset_t sa_mask;
  void (*sa_restorer)(void);
};

struct timespec { time_t tv_sec; long tv_nsec; };
struct timeval { time_t tv_sec; suseconds_t tv_usec; };
struct timezone { int tz_minuteswest, tz_dsttime; };
struct itimerspec { struct timespec it_interval, it_value; };
struct itimerval { struct timeval it_interval, it_value; };
struct tm {
  int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
  long tm_gmtoff;
  const char *tm_zone;
};

#ifdef __aarch64__
typedef long jmp_buf[32], sigjmp_buf[33];
struct stat {
  dev_t st_dev;
  ino_t st_ino;
  mode_t st_mode;
  nlink_t st_nlink;
  uid_t st_uid;
  gid_t st_gid;
  dev_t st_rdev;
  unsigned long __pad1;
  off_t st_size;
  int st_blksize, __pad2;
  long st_blocks;
  struct timespec st_atim, st_mtim, st_ctim;
  unsigned __unused4, __unused5;
};
#else
typedef long jmp_buf[11], sigjmp_buf[12];
struct stat {
  dev_t st_dev;
  ino_t st_ino;
  unsigned long st_nlink;
  mode_t st_mode;
  uid_t st_uid;
  gid_t st_gid;
  unsigned __pad0;
  dev_t st_rdev;
  off_t st_size;
  long st_blksize, st_blocks;
  struct timespec st_atim, st_mtim, st_ctim;
  long __pad3[3];
};
#endif

struct dirent { ino_t d_ino; off_t d_off; unsigned short d_reclen; unsigned char d_type; char d_name[256]; };
struct passwd { char *pw_name, *pw_passwd; uid_t pw_uid; gid_t pw_gid; char *pw_gecos, *pw_dir, *pw_shell; };
struct group { char *gr_name, *gr_passwd; gid_t gr_gid; char **gr_mem; };
struct iovec { void *iov_base; size_t iov_len; };
struct pollfd { int fd; short events, revents; };
struct rlimit { rlim_t rlim_cur, rlim_max; };
struct option { const char *name; int has_arg, *flag, val; };
struct utsname { char sysname[65], nodename[65], release[65], version[65], machine[65], domainname[65]; };
struct termios { tcflag_t c_iflag, c_oflag, c_cflag, c_lflag; cc_t c_line, c_cc[19]; };
struct sockaddr { sa_family_t sa_family; char sa_data[14]; };
struct in_addr { in_addr_t s_addr; };
struct hostent { char *h_name, **h_aliases; int h_addrtype, h_length; char **h_addr_list; };
struct addrinfo {
  int ai_flags, ai_family, ai_socktype, ai_protocol;
  socklen_t ai_addrlen;
  char *ai_canonname;
  struct sockaddr *ai_addr;
  struct addrinfo *ai_next;
};
struct msghdr {
  void *msg_name;
  socklen_t msg_namelen;
  struct iovec *msg_iov;
  size_t msg_iovlen;
  void *msg_control;
  size_t msg_controllen;
  int msg_flags;
};

int *__errno(void);
NORETURN void __assert(const char *, int, const char *);
NORETURN void __assert2(const char *, int, const char *, const char *);
NORETURN void __libc_init(void *, void (*)(void), int (*)(int, char **, char **), const void *);
void android_set_abort_message(const char *);
int __system_property_get(const char *, char *);
char *__gnu_strerror_r(int, char *, size_t);
const char *getprogname(void);
uint32_t arc4random(void);
uint32_t arc4random_uniform(uint32_t);
void arc4random_buf(void *, size_t);
pid_t gettid(void);
int dladdr(const void *, Dl_info *);

size_t __strlen_chk(const char *, size_t);
char *__strchr_chk(const char *, int, size_t);
char *__strrchr_chk(const char *, int, size_t);
char *__strncpy_chk2(char *, const char *, size_t, size_t, size_t);
void *__memchr_chk(const void *, int, size_t, size_t);
int __open_2(const char *, int);
int __openat_2(int, const char *, int);
ssize_t __read_chk(int, void *, size_t, size_t);
ssize_t __write_chk(int, const void *, size_t, size_t);
int __vsnprintf_chk(char *, size_t, int, size_t, const char *, va_list);
int __vsprintf_chk(char *, int, size_t, const char *, va_list);
int __snprintf_chk(char *, size_t, int, size_t, const char *, ...);
int __sprintf_chk(char *, int, size_t, const char *, ...);
void __FD_SET_chk(int, fd_set *, size_t);
void __FD_CLR_chk(int, fd_set *, size_t);
int __FD_ISSET_chk(int, const fd_set *, size_t);

/* liblog's. */
int __android_log_write(int, const char *, const char *);
int __android_log_print(int, const char *, const char *, ...);
int __android_log_vprint(int, const char *, const char *, va_list);
NORETURN void __android_log_assert(const char *, const char *, const char *, ...);

extern FILE __sF[3], *stdin, *stdout, *stderr;
extern char **environ, *optarg;
extern int optind, opterr, optopt;
__attribute__((used)) static void *const used_variables[] = {
    &__sF, &stdin, &stdout, &stderr, &environ, &optarg, &optind, &opterr, &optopt,
};
