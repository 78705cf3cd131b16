# What is known of the C library's functions, and of the C++ runtime's, besides their prototypes. Each group gives
# its functions some fields of the model's DynamicFunction. NoReturn is not here: it comes from the headers.
- Attributes: [ReturnsTwice]
  Functions:
    [setjmp, _setjmp, __setjmp, sigsetjmp, __sigsetjmp, savectx, vfork, __vfork, getcontext, __getcontext]
- Attributes: [ExitsOnStatus]
  Functions: [error, error_at_line]
- Attributes: [ChangesRounding]
  Functions: [fesetround, fesetenv, feupdateenv, fesetmode]
- Attributes: [UsesFloatEnvironment]
  Functions:
    [
      feclearexcept,
      fedisableexcept,
      feenableexcept,
      fegetenv,
      fegetexceptflag,
      feholdexcept,
      feraiseexcept,
      fesetenv,
      fesetexcept,
      fesetexceptflag,
      fesetmode,
      fetestexcept,
      feupdateenv,
    ]
- Attributes: [SharesMemory]
  Functions:
    [
      pthread_create,
      thrd_create,
      clone,
      __clone,
      timer_create,
      mq_notify,
      getaddrinfo_a,
      aio_read,
      aio_read64,
      aio_write,
      aio_write64,
      aio_fsync,
      aio_fsync64,
      lio_listio,
      lio_listio64,
      signal,
      __sysv_signal,
      sysv_signal,
      bsd_signal,
      ssignal,
      sigset,
      sigvec,
      sigaction,
      __sigaction,
      mmap,
      mmap64,
      shmat,
      vfork,
      __vfork,
      syscall,
      ptrace,
      dlopen,
      dlmopen,
      dlsym,
      dlvsym,
      dispatch_async_f,
      dispatch_async,
    ]
- Attributes: [CopiesMemory]
  Functions: [memcpy, memmove, __memcpy_chk, __memmove_chk]
- Attributes: [ReturnsFirstArgument, ReachesUpwards]
  Functions:
    [
      memcpy,
      __memcpy_chk,
      memmove,
      __memmove_chk,
      memset,
      __memset_chk,
      strcpy,
      __strcpy_chk,
      strncpy,
      __strncpy_chk,
      strcat,
      __strcat_chk,
      strncat,
      __strncat_chk,
    ]
- Attributes: [ReachesUpwards]
  Functions:
    [
      memcmp,
      bcmp,
      memchr,
      bzero,
      __bzero,
      explicit_bzero,
      __explicit_bzero_chk,
      strlen,
      strnlen,
      strcmp,
      strncmp,
      strcasecmp,
      __strcasecmp,
      strncasecmp,
      strcoll,
      strchr,
      strrchr,
      strstr,
      strspn,
      strcspn,
      strpbrk,
      strdup,
      __strdup,
      strndup,
      __strndup,
      stpcpy,
      __stpcpy,
      __stpcpy_chk,
      strerror_r,
      __strerror_r,
      atoi,
      atol,
      atof,
      strtol,
      strtoll,
      strtoul,
      strtoull,
      strtod,
      strtof,
      strtof64,
      strtold,
      mbrtowc,
      __mbrtowc,
      wcrtomb,
      __wcrtomb_chk,
      mbsinit,
      printf,
      __printf_chk,
      fprintf,
      __fprintf_chk,
      dprintf,
      __dprintf_chk,
      sprintf,
      __sprintf_chk,
      snprintf,
      __snprintf,
      __snprintf_chk,
      asprintf,
      __asprintf,
      __asprintf_chk,
      vprintf,
      __vprintf_chk,
      vfprintf,
      __vfprintf_chk,
      vsprintf,
      __vsprintf_chk,
      vsnprintf,
      __vsnprintf,
      __vsnprintf_chk,
      vasprintf,
      __vasprintf_chk,
      scanf,
      fscanf,
      sscanf,
      puts,
      fputs,
      fgets,
      __fgets_chk,
      fread,
      __fread_chk,
      fwrite,
      getline,
      perror,
      fopen,
      fopen64,
      open,
      __open,
      open64,
      __open64,
      read,
      __read,
      __read_chk,
      write,
      __write,
      pread,
      __pread_chk,
      pread64,
      __pread64,
      pwrite,
      pwrite64,
      __pwrite64,
      pipe,
      __pipe,
      stat,
      stat64,
      lstat,
      lstat64,
      fstat,
      fstat64,
      __fstat64,
      fstatat,
      fstatat64,
      readlink,
      __readlink_chk,
      getcwd,
      __getcwd_chk,
      mkstemp,
      mkstemp64,
      unlink,
      access,
      poll,
      __poll,
      __poll_chk,
      select,
      __select,
      wait,
      __wait,
      waitpid,
      __waitpid,
      getrlimit,
      __getrlimit,
      getrlimit64,
      time,
      gettimeofday,
      __gettimeofday,
      clock_gettime,
      __clock_gettime,
      nanosleep,
      __nanosleep,
      localtime,
      gmtime,
      localtime_r,
      gmtime_r,
      __gmtime_r,
      mktime,
      strftime,
      sigaction,
      __sigaction,
      sigemptyset,
      sigfillset,
      sigaddset,
      __sigaddset,
      sigprocmask,
      frexp,
      modf,
      sincos,
    ]
- Attributes: [EndsWithNull]
  Functions: [execl, execle, execlp]
- Attributes: [RunsMain]
  Functions: [__libc_start_main]
- Attributes: [FindsThreadLocal]
  Functions: [__tls_get_addr]
- Attributes: [CountsCalls]
  Functions: [mcount, _mcount, __fentry__, __chkstk_darwin, ___chkstk_darwin]
- Attributes: [Dispatches]
  Functions:
    [
      objc_msgSend,
      objc_msgSend_stret,
      objc_msgSend_fpret,
      objc_msgSend_fp2ret,
      objc_msgSendSuper,
      objc_msgSendSuper_stret,
      objc_msgSendSuper2,
      objc_msgSendSuper2_stret,
    ]

- SizeArguments: [0]
  Functions:
    [
      malloc,
      valloc,
      _Znwm,
      _Znam,
      _ZnwmRKSt9nothrow_t,
      _ZnamRKSt9nothrow_t,
      _ZnwmSt11align_val_t,
      __cxa_allocate_exception,
    ]
- SizeArguments: [1]
  Functions: [realloc, aligned_alloc, memalign]
- SizeArguments: [0, 1]
  Functions: [calloc]
- SizeArguments: [1, 2]
  Functions: [reallocarray]

- TranslatedArguments: [0]
  Functions: [gettext]
- TranslatedArguments: [1]
  Functions: [dgettext, dcgettext, __dgettext, __dcgettext]
- TranslatedArguments: [0, 1]
  Functions: [ngettext]
- TranslatedArguments: [1, 2]
  Functions: [dngettext, dcngettext]

- Format: { Style: Printf, Argument: 0 }
  Functions: [printf, vprintf, warn, vwarn, warnx, vwarnx, _ZSt24__throw_out_of_range_fmtPKcz]
- Format: { Style: Printf, Argument: 1 }
  Functions:
    [
      fprintf,
      vfprintf,
      sprintf,
      vsprintf,
      dprintf,
      vdprintf,
      asprintf,
      vasprintf,
      __asprintf,
      obstack_printf,
      obstack_vprintf,
      syslog,
      vsyslog,
      err,
      verr,
      errx,
      verrx,
      argp_error,
      __argp_error,
      __printf_chk,
      __vprintf_chk,
    ]
- Format: { Style: Printf, Argument: 2 }
  Functions:
    [
      snprintf,
      vsnprintf,
      __android_log_print,
      __android_log_vprint,
      __android_log_assert,
      error,
      __fprintf_chk,
      __vfprintf_chk,
      __dprintf_chk,
      __vdprintf_chk,
      __asprintf_chk,
      __vasprintf_chk,
      __obstack_printf_chk,
      __obstack_vprintf_chk,
      __syslog_chk,
      __vsyslog_chk,
    ]
- Format: { Style: Printf, Argument: 3 }
  Functions: [argp_failure, __argp_failure, __sprintf_chk, __vsprintf_chk]
- Format: { Style: Printf, Argument: 4 }
  Functions: [error_at_line, __snprintf_chk, __vsnprintf_chk]
- Format: { Style: Scanf, Argument: 0 }
  Functions: [scanf, vscanf]
- Format: { Style: Scanf, Argument: 1 }
  Functions: [fscanf, vfscanf, sscanf, vsscanf]
- Format: { Style: WidePrintf, Argument: 0 }
  Functions: [wprintf, vwprintf]
- Format: { Style: WidePrintf, Argument: 1 }
  Functions: [fwprintf, vfwprintf, __wprintf_chk, __vwprintf_chk]
- Format: { Style: WidePrintf, Argument: 2 }
  Functions: [swprintf, vswprintf, __fwprintf_chk, __vfwprintf_chk]
- Format: { Style: WidePrintf, Argument: 4 }
  Functions: [__swprintf_chk, __vswprintf_chk]
- Format: { Style: WideScanf, Argument: 0 }
  Functions: [wscanf, vwscanf]
- Format: { Style: WideScanf, Argument: 1 }
  Functions: [fwscanf, vfwscanf, swscanf, vswscanf]
- Format: { Style: Strfmon, Argument: 2 }
  Functions: [strfmon]
- Format: { Style: Strfmon, Argument: 3 }
  Functions: [strfmon_l]

# Windows
- Attributes: [ReturnsTwice]
  Functions: [_setjmp3, _setjmpex, __intrinsic_setjmp, __intrinsic_setjmpex]
- Attributes: [ChangesRounding]
  Functions: [_controlfp, _controlfp_s, _control87]
- Attributes: [SharesMemory]
  Functions:
    [
      CreateThread,
      _beginthread,
      _beginthreadex,
      QueueUserWorkItem,
      CreateThreadpoolWork,
      MapViewOfFile,
      MapViewOfFileEx,
      SetConsoleCtrlHandler,
    ]
- Attributes: [NoReturn]
  Functions:
    - ?_Xlength_error@std@@YAXPEBD@Z
    - ?_Xout_of_range@std@@YAXPEBD@Z
    - ?_Xinvalid_argument@std@@YAXPEBD@Z
    - ?_Xoverflow_error@std@@YAXPEBD@Z
    - ?_Xruntime_error@std@@YAXPEBD@Z
    - ?_Xbad_alloc@std@@YAXXZ
    - ?_Xbad_function_call@std@@YAXXZ
    - ?_Throw_Cpp_error@std@@YAXH@Z
    - ?terminate@@YAXXZ
- SizeArguments: [0]
  Functions: [CoTaskMemAlloc, _aligned_malloc, "??2@YAPEAX_K@Z", "??_U@YAPEAX_K@Z", _Znwy, _Znay]
- SizeArguments: [1]
  Functions: [LocalAlloc, ExAllocatePool, ExAllocatePoolWithTag, ExAllocatePool2]
- SizeArguments: [2]
  Functions: [HeapAlloc, RtlAllocateHeap]
- SizeArguments: [3]
  Functions: [HeapReAlloc]
- Format: { Style: Printf, Argument: 0 }
  Functions: [DbgPrint, printf_s, _scprintf, _cprintf]
- Format: { Style: Printf, Argument: 1 }
  Functions: [wsprintfA, fprintf_s]
- Format: { Style: Printf, Argument: 2 }
  Functions: [_snprintf, _vsnprintf, sprintf_s, vsprintf_s, DbgPrintEx]
- Format: { Style: WidePrintf, Argument: 1 }
  Functions: [wsprintfW]
- Format: { Style: WidePrintf, Argument: 2 }
  Functions: [_snwprintf, _vsnwprintf, swprintf_s]

# How data moves through a function, for `flows`. The model does not hold these. Numbers are argument positions, and
# `2...` is that argument and all after it. `LibraryFlow` in src/debug/library/attributes.ts explains the keys.
- Writes: { As: Copy, To: 0, From: [1], Size: [2] }
  Functions: [memcpy, memmove, mempcpy, __mempcpy, __memcpy_chk, __memmove_chk, __mempcpy_chk]
- Writes: { As: Copy, To: 1, From: [0], Size: [2] }
  Functions: [bcopy]
- Writes: { As: Bytes, To: 0, From: [1], Size: [2] }
  Functions: [memset, __memset_chk]
- Writes: { As: Bytes, To: 0, Size: [1] }
  Functions: [bzero, __bzero, explicit_bzero, __explicit_bzero_chk, getrandom, getentropy]
- Writes: { As: Bytes, To: 1, Size: [2] }
  Functions:
    [read, __read, _read, __read_chk, pread, pread64, __pread_chk, __pread64_chk, readlink, __readlink_chk]
- Writes: { As: Bytes, To: 1, Size: [2] }
  Functions: [recv, __recv_chk, recvfrom, __recvfrom_chk, SSL_read, BIO_read, gzread, ReadFile]
- Writes: { As: Bytes, To: 0, Size: [1, 2] }
  Functions: [fread, fread_unlocked]
- Writes: { As: Bytes, To: 0, Size: [2, 3] }
  Functions: [__fread_chk, __fread_unlocked_chk]
- Writes: { As: Bytes, To: 1, Through: [0] }
  Functions: [readv, preadv, preadv64]
- Writes: { As: Bytes, To: 1, Through: [2, 0] }
  Functions: [recvmsg]
- Writes: { As: Text, To: 0, Size: [1] }
  Functions: [fgets, fgets_unlocked, __fgets_chk, __fgets_unlocked_chk, getcwd, __getcwd_chk, gethostname]
- Writes: { As: Text, To: 0 }
  Functions: [gets, __gets_chk]
- Writes: { As: Text, To: 0, Through: [0] }
  Functions: [getline, getdelim, __getdelim]
- Writes: { As: Text, To: 0, From: [1] }
  Functions: [strcpy, __strcpy_chk, stpcpy, __stpcpy, __stpcpy_chk, wcscpy, __wcscpy_chk, lstrcpyA, lstrcpyW]
- Writes: { As: Text, To: 0, From: [1], Size: [2] }
  Functions: [strncpy, __strncpy_chk, stpncpy, __stpncpy_chk, strlcpy, __strlcpy_chk, strxfrm]
- Writes: { As: Text, To: 0, From: [1] }
  Functions: [wcsncpy, mbstowcs, wcstombs, memccpy]
- Writes: { As: Text, To: 1, From: [0] }
  Functions: [realpath, __realpath_chk]
- Writes: { As: Suffix, To: 0, From: [1] }
  Functions: [strcat, __strcat_chk, strncat, __strncat_chk, strlcat, __strlcat_chk, wcscat, wcsncat, lstrcatA]
- Writes: { As: Text, To: 0, From: [1...] }
  Functions: [sprintf]
- Writes: { As: Text, To: 0, From: [3...] }
  Functions: [__sprintf_chk]
- Writes: { As: Text, To: 0, From: [2...], Size: [1] }
  Functions: [snprintf, __snprintf, _snprintf]
- Writes: { As: Text, To: 0, From: [4...], Size: [1] }
  Functions: [__snprintf_chk]
- Writes: { As: Text, To: 0, From: [1...], Through: [0] }
  Functions: [asprintf, __asprintf, __asprintf_chk]
- Writes: { As: Text, To: 0, From: [1], List: 2 }
  Functions: [vsprintf]
- Writes: { As: Text, To: 0, From: [3], List: 4 }
  Functions: [__vsprintf_chk]
- Writes: { As: Text, To: 0, From: [2], List: 3, Size: [1] }
  Functions: [vsnprintf, __vsnprintf, _vsnprintf]
- Writes: { As: Text, To: 0, From: [4], List: 5, Size: [1] }
  Functions: [__vsnprintf_chk]
- Writes: { As: Text, To: 0, From: [1], List: 2, Through: [0] }
  Functions: [vasprintf]
- Writes: { As: Text, To: 0, From: [2], List: 3, Through: [0] }
  Functions: [__vasprintf_chk]
- Writes: { As: Text, To: 0, From: [1...] }
  Functions: [wsprintfA, wsprintfW]
- Writes: { As: Text, To: 0, From: [2...], Size: [1] }
  Functions: [sprintf_s, strcpy_s]
- Writes: { As: Text, To: 1, From: [3], List: 5, Size: [2] }
  Functions: [__stdio_common_vsprintf, __stdio_common_vsprintf_s]
- Writes: { As: Suffix, To: 0, From: [2] }
  Functions: [strcat_s]
- Writes: { As: Copy, To: 0, From: [2], Size: [3] }
  Functions: [memcpy_s, memmove_s]
- Writes: { As: Text, To: 4, From: [2] }
  Functions: [MultiByteToWideChar, WideCharToMultiByte]
- Writes: { As: Suffix, To: 2..., From: [0] }
  Functions: [sscanf]
- Writes: { As: Suffix, To: 2... }
  Functions: [fscanf]
- Writes: { As: Suffix, To: 1... }
  Functions: [scanf]
- Writes: { As: Text, To: Result, From: [0] }
  Functions: [strdup, __strdup, _strdup, strndup, __strndup, wcsdup, canonicalize_file_name]

- Returns: { Same: 0 }
  Functions: [realloc, reallocarray, fgets, fgets_unlocked, __fgets_chk, gets, getcwd, wcscpy, wcscat]
- Returns: { Into: 0 }
  Functions: [stpcpy, __stpcpy, __stpcpy_chk, stpncpy, __stpncpy_chk, mempcpy, __mempcpy, __mempcpy_chk]
- Returns: { Into: 0, From: [0] }
  Functions: [strchr, strrchr, strchrnul, index, rindex, strstr, strcasestr, strpbrk, memchr, memrchr, memmem]
- Returns: { Into: 0, From: [0] }
  Functions: [rawmemchr, __rawmemchr, basename, __xpg_basename, dirname, wcschr, wcsrchr, wcsstr]
- Returns: { Into: 0, From: [0], Resumes: true }
  Functions: [strtok, strtok_r, __strtok_r]
- Returns: { List: 0 }
  Functions: [strsep]
- Returns: { From: [0] }
  Functions: [strlen, strnlen, wcslen, strspn, strcspn, atoi, atol, atoll, atof, strtod, strtof, strtold]
- Returns: { From: [0] }
  Functions: [strtol, strtoll, strtoul, strtoull, strtoimax, strtoumax, inet_addr, realpath, __realpath_chk]
- Returns: { From: [0] }
  Functions: [ntohl, ntohs, htonl, htons, tolower, toupper, towlower, towupper, abs, labs, llabs, gettext]

- Absorbs: true
  Functions:
    [puts, fputs, fputs_unlocked, putchar, putc, fputc, fwrite, fwrite_unlocked, perror, fflush, fclose]
- Absorbs: true
  Functions: [printf, vprintf, fprintf, vfprintf, dprintf, syslog, vsyslog, err, errx, warn, warnx, error]
- Absorbs: true
  Functions:
    [__printf_chk, __vprintf_chk, __fprintf_chk, __vfprintf_chk, __syslog_chk, __vsyslog_chk, _vscprintf]
- Absorbs: true
  Functions:
    [write, pwrite, pwrite64, writev, send, sendto, sendmsg, WriteFile, SSL_write, close, lseek, lseek64]
- Absorbs: true
  Functions: [strcmp, strncmp, strcasecmp, strncasecmp, strcoll, memcmp, bcmp, _stricmp, _strnicmp]
- Absorbs: true
  Functions: [malloc, calloc, free, _Znwm, _Znam, _ZdlPv, _ZdaPv, _ZdlPvm, mmap, mmap64, munmap, mprotect]
- Absorbs: true
  Functions:
    [open, open64, __open_2, __open64_2, openat, fopen, fopen64, opendir, access, unlink, rename, chdir]
- Absorbs: true
  Functions:
    [stat, stat64, lstat, lstat64, fstat, fstat64, mkdir, rmdir, chmod, getenv, bind, connect, setsockopt]
- Absorbs: true
  Functions: [pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_unlock, pthread_rwlock_unlock]
- Absorbs: true
  Functions: [pthread_cond_wait, pthread_cond_timedwait, pthread_cond_signal, pthread_cond_broadcast]
- Absorbs: true
  Functions: [system, popen, execv, execve, execvp, execl, execle, execlp]

- Calls: { Function: 2, Argument: 3 }
  Functions: [pthread_create, CreateThread]
- Calls: { Function: 1, Argument: 2 }
  Functions: [thrd_create]
