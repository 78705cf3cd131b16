# Which of a system's macros belong together, and where they are used. `scripts/make-constants.ts` reads their values
# from each system's headers into the tables beside this file.
#
# Values   Patterns of the macros of which a number holds one. Of two with one value, the earlier is shown.
# Flags    Patterns of those that are joined by `|`.
# Header   A pattern of the header that defines them, where their names do not tell.
# Uses     `f.1` is an argument, from 0, `f.result` a result, and `s->f` a field. `f.2?1=NAME` holds only if argument 1
#          is NAME. A function stands for its variants too: `open64`, `__open_2`, `CreateFileA` and `CreateFileW`.
# Style    `pointer` for pointers, and `octal` for numbers that are shown in octal and have no names.
posix:
  errno:
    Header: errno
    Values: EAGAIN EDEADLK EOPNOTSUPP E(?!LAST$)[A-Z0-9]+
    Uses: errno strerror.0 strerror_r.0 __xpg_strerror_r.0 error.1 error_at_line.1 pthread_mutex_trylock.result
      pthread_mutex_lock.result pthread_cond_timedwait.result pthread_create.result pthread_join.result
  signal:
    Values: SIGABRT SIGCHLD SIGIO SIG(?!STKSZ|RT)[A-Z0-9]+
    Uses: signal.0 __sysv_signal.0 sigaction.0 kill.1 killpg.1 raise.0 sigaddset.1 sigdelset.1 sigismember.1 strsignal.0
      pthread_kill.1 siginterrupt.0 tgkill.2 tkill.1 rt_sigaction.0 prctl.1?0=PR_SET_PDEATHSIG
  signal-handler: { Style: pointer, Values: SIG_(IGN|ERR), Uses: signal.1 signal.result __sysv_signal.1 }
  signal-mask: { Values: SIG_(BLOCK|UNBLOCK|SETMASK), Uses: sigprocmask.0 pthread_sigmask.0 rt_sigprocmask.0 }
  signal-action:
    Flags: SA_(NOCLDSTOP|NOCLDWAIT|SIGINFO|ONSTACK|RESTART|NODEFER|RESETHAND)
    Uses: sigaction->sa_flags
  open:
    Values: O_(RDONLY|WRONLY|RDWR)
    Flags: O_NONBLOCK O_SYNC
      O_(CREAT|EXCL|NOCTTY|TRUNC|APPEND|DSYNC|ASYNC|DIRECT|DIRECTORY|NOFOLLOW|NOATIME|CLOEXEC|PATH|TMPFILE|SHLOCK|EXLOCK)
    Uses: open.1 openat.2 shm_open.1 mq_open.1 sem_open.1 posix_openpt.0 fcntl.2?1=F_SETFL fcntl.result?1=F_GETFL
  descriptor: { Flags: O_(NONBLOCK|CLOEXEC|DIRECT), Uses: pipe2.1 dup3.2 mkostemp.1 }
  permissions:
    Style: octal
    Uses: open.2 openat.3 creat.1 chmod.1 fchmod.1 fchmodat.2 mkdir.1 mkdirat.2 mkfifo.1 mknod.1 umask.0 shm_open.2
  file-mode:
    Values: S_IF(MT|DIR|CHR|BLK|REG|IFO|LNK|SOCK)
    Flags: S_I(SUID|SGID|SVTX) S_IRWX[UGO] S_I[RWX](USR|GRP|OTH)
    Uses: stat->st_mode
  file-kind: { Values: "DT_(UNKNOWN|FIFO|CHR|DIR|BLK|REG|LNK|SOCK)", Uses: dirent->d_type }
  directory:
    Values: AT_FDCWD
    Uses: openat.0 fstatat.0 newfstatat.0 statx.0 unlinkat.0 mkdirat.0 faccessat.0 fchmodat.0 fchownat.0 readlinkat.0
      renameat.0 renameat.2 renameat2.0 renameat2.2 linkat.0 linkat.2 symlinkat.1 utimensat.0
  path-lookup:
    Flags: AT_(SYMLINK_NOFOLLOW|REMOVEDIR|SYMLINK_FOLLOW|NO_AUTOMOUNT|EMPTY_PATH)
    Uses: fstatat.3 newfstatat.3 statx.2 unlinkat.2 fchownat.4 fchmodat.3 linkat.4 utimensat.3
  access: { Values: F_OK, Flags: "[RWX]_OK", Uses: access.1 faccessat.2 eaccess.1 euidaccess.1 }
  seek: { Values: SEEK_(SET|CUR|END|DATA|HOLE), Uses: lseek.2 fseek.2 fseeko.2 flock->l_whence }
  buffering: { Values: "_IO[FLN]BF", Uses: setvbuf.2 }
  file-control:
    Values: F_(DUPFD|DUPFD_CLOEXEC|[GS]ET(FD|FL|LK|LKW|OWN|SIG|LEASE|PIPE_SZ|PATH)|OFD_[GS]ETLKW?|NOTIFY|(ADD|GET)_SEALS|FULLFSYNC|NOCACHE)
    Uses: fcntl.1
  close-on-exec: { Flags: FD_CLOEXEC, Uses: fcntl.2?1=F_SETFD fcntl.result?1=F_GETFD }
  record-lock: { Values: F_(RD|WR|UN)LCK, Uses: flock->l_type }
  section-lock: { Values: F_(ULOCK|LOCK|TLOCK|TEST), Uses: lockf.1 }
  file-lock: { Flags: LOCK_(SH|EX|NB|UN), Uses: flock.1 }
  protection: { Values: PROT_NONE, Flags: PROT_(READ|WRITE|EXEC), Uses: mmap.2 mprotect.2 }
  mapping:
    Flags: MAP_(SHARED|PRIVATE|FIXED|ANONYMOUS|32BIT|GROWSDOWN|DENYWRITE|LOCKED|NORESERVE|POPULATE|STACK|HUGETLB|FIXED_NOREPLACE|JIT)
    Uses: mmap.3
  mapping-failed: { Style: pointer, Values: MAP_FAILED, Uses: mmap.result mremap.result }
  remapping: { Flags: MREMAP_\w+, Uses: mremap.3 }
  memory-advice: { Values: MADV_\w+, Uses: madvise.2 }
  memory-sync: { Flags: MS_(ASYNC|SYNC|INVALIDATE), Uses: msync.2 }
  file-advice: { Values: POSIX_FADV_\w+, Uses: posix_fadvise.3 }
  address-family:
    Values: AF_UNIX AF_NETLINK AF_(?!MAX)\w+
    Uses: socket.0 socketpair.0 inet_pton.0 inet_ntop.0 gethostbyaddr.2 sockaddr->sa_family sockaddr_in->sin_family
      sockaddr_in6->sin6_family sockaddr_un->sun_family sockaddr_storage->ss_family addrinfo->ai_family hostent->h_addrtype
  socket-type:
    Values: SOCK_(STREAM|DGRAM|RAW|RDM|SEQPACKET)
    Flags: SOCK_(CLOEXEC|NONBLOCK)
    Uses: socket.1 socketpair.1 accept4.3 addrinfo->ai_socktype
  protocol:
    Values: IPPROTO_(ICMP|IGMP|TCP|UDP|IPV6|ICMPV6|SCTP|RAW)
    Uses: socket.2?0=AF_INET socket.2?0=AF_INET6 addrinfo->ai_protocol
  netlink-protocol:
    Values: NETLINK_(ROUTE|SOCK_DIAG|XFRM|AUDIT|NETFILTER|KOBJECT_UEVENT|GENERIC)
    Uses: socket.2?0=AF_NETLINK
  socket-level:
    Values: SOL_SOCKET IPPROTO_(IP|TCP|UDP|IPV6|ICMPV6|SCTP) SOL_(PACKET|NETLINK)
    Uses: setsockopt.1 getsockopt.1 cmsghdr->cmsg_level
  socket-option:
    Values: SO_(?!\w+_(OLD|NEW)$|EE_)\w+
    Uses: setsockopt.2?1=SOL_SOCKET getsockopt.2?1=SOL_SOCKET
  tcp-option:
    Values: TCP_(NODELAY|MAXSEG|CORK|NOPUSH|KEEP(ALIVE|IDLE|INTVL|CNT)|SYNCNT|LINGER2|DEFER_ACCEPT|INFO|QUICKACK|CONGESTION|USER_TIMEOUT|FASTOPEN)
    Uses: setsockopt.2?1=IPPROTO_TCP getsockopt.2?1=IPPROTO_TCP
  ip-option:
    Values: IP_(TOS|TTL|HDRINCL|OPTIONS|PKTINFO|MTU|MTU_DISCOVER|RECV(ERR|TTL|TOS)|FREEBIND|TRANSPARENT|MULTICAST_\w+|(ADD|DROP)_MEMBERSHIP)
    Uses: setsockopt.2?1=IPPROTO_IP getsockopt.2?1=IPPROTO_IP
  ipv6-option:
    Values: IPV6_(V6ONLY|UNICAST_HOPS|MULTICAST_\w+|(JOIN|LEAVE)_GROUP|(RECV)?(PKTINFO|HOPLIMIT|TCLASS)|MTU|MTU_DISCOVER|CHECKSUM)
    Uses: setsockopt.2?1=IPPROTO_IPV6 getsockopt.2?1=IPPROTO_IPV6
  message:
    Flags: MSG_(OOB|PEEK|DONTROUTE|CTRUNC|TRUNC|DONTWAIT|EOR|WAITALL|CONFIRM|ERRQUEUE|NOSIGNAL|MORE|CMSG_CLOEXEC)
    Uses: send.3 recv.3 sendto.3 recvfrom.3 sendmsg.2 recvmsg.2 __recv_chk.4 __recvfrom_chk.4 msghdr->msg_flags
  shutdown: { Values: SHUT_(RD|WR|RDWR), Uses: shutdown.1 }
  address-lookup: { Flags: AI_(PASSIVE|CANONNAME|NUMERICHOST|V4MAPPED|ALL|ADDRCONFIG|NUMERICSERV), Uses: addrinfo->ai_flags }
  name-lookup: { Flags: NI_(NUMERICHOST|NUMERICSERV|NOFQDN|NAMEREQD|DGRAM), Uses: getnameinfo.6 }
  lookup-error: { Values: EAI_(?!MAX)\w+, Uses: getaddrinfo.result getnameinfo.result gai_strerror.0 }
  poll: { Flags: POLL(IN|PRI|OUT|ERR|HUP|NVAL|RDHUP), Uses: pollfd->events pollfd->revents }
  epoll: { Flags: EPOLL(IN|PRI|OUT|ERR|HUP|RDHUP|EXCLUSIVE|ONESHOT|ET), Uses: epoll_event->events }
  epoll-control: { Values: EPOLL_CTL_\w+, Uses: epoll_ctl.1 }
  epoll-creation: { Flags: EPOLL_CLOEXEC, Uses: epoll_create1.0 }
  event-counter: { Flags: EFD_\w+, Uses: eventfd.1 }
  ioctl:
    Values: FIO(NREAD|NBIO|ASYNC|N?CLEX) TC([GS]ETS[WF]?|SBRK|XONC|FLSH) TIOC(?!M_|PKT_|SER_)\w+ SIOC\w+
      BLK(GETSIZE|GETSIZE64|SSZGET|RRPART|FLSBUF|DISCARD)
    Uses: ioctl.1
  terminal-action: { Values: TCSA(NOW|DRAIN|FLUSH), Uses: tcsetattr.1 }
  terminal-mode: { Flags: ISIG ICANON ECHO(E|K|NL)? NOFLSH TOSTOP IEXTEN, Uses: termios->c_lflag }
  wait: { Flags: W(NOHANG|UNTRACED|CONTINUED) __W(ALL|CLONE), Uses: waitpid.2 wait3.1 wait4.2 }
  limit: { Values: RLIMIT_NOFILE RLIMIT_AS RLIMIT_(?!NLIMITS)\w+, Uses: getrlimit.0 setrlimit.0 prlimit.1 }
  usage: { Values: RUSAGE_(SELF|CHILDREN|THREAD), Uses: getrusage.0 }
  clock:
    Values: CLOCK_\w+
    Uses: clock_gettime.0 clock_settime.0 clock_getres.0 clock_nanosleep.0 timer_create.0 timerfd_create.0
      pthread_condattr_setclock.1
  timer: { Values: ITIMER_\w+, Uses: setitimer.0 getitimer.0 }
  configuration: { Values: _SC_PAGESIZE _SC_IOV_MAX _SC_\w+, Uses: sysconf.0 }
  locale: { Values: "LC_[A-Z]+", Uses: setlocale.0 dcgettext.2 dcngettext.4 }
  loading: { Flags: RTLD_(LAZY|NOW|NOLOAD|DEEPBIND|GLOBAL|LOCAL|NODELETE), Uses: dlopen.1 }
  log-level: { Values: LOG_(EMERG|ALERT|CRIT|ERR|WARNING|NOTICE|INFO|DEBUG), Uses: syslog.0 vsyslog.0 __syslog_chk.0 __vsyslog_chk.0 }
  log-option: { Flags: LOG_(PID|CONS|ODELAY|NDELAY|NOWAIT|PERROR), Uses: openlog.1 }
  log-facility: { Values: LOG_(USER|MAIL|DAEMON|AUTH|SYSLOG|LPR|NEWS|UUCP|CRON|AUTHPRIV|FTP|LOCAL\d), Uses: openlog.2 }
  pattern: { Flags: FNM_(PATHNAME|NOESCAPE|PERIOD|LEADING_DIR|CASEFOLD|EXTMATCH), Uses: fnmatch.2 }
  regex: { Flags: REG_(EXTENDED|ICASE|NEWLINE|NOSUB), Uses: regcomp.2 }
  process-control: { Values: "PR_[GS]ET_(?!MM_|PTRACER_)\\w+ PR_CAPBSET_\\w+ PR_CAP_AMBIENT", Uses: prctl.0 }
  clone: { Values: SIGCHLD, Flags: CLONE_(?!ARGS)\w+, Uses: clone.2 unshare.0 setns.1 SYS_clone.0 }
  mount:
    Flags: MS_(RDONLY|NOSUID|NODEV|NOEXEC|SYNCHRONOUS|REMOUNT|NOATIME|BIND|MOVE|REC|PRIVATE|SLAVE|SHARED|RELATIME)
    Uses: mount.3
  trace: { Values: PTRACE_(?!O_|EVENT|SYSCALL_INFO|PEEKSIGINFO_)\w+ PT_(TRACE_ME|DENY_ATTACH|ATTACH|DETACH), Uses: ptrace.0 }
  futex:
    Values: FUTEX_(WAIT|WAKE|REQUEUE|CMP_REQUEUE|WAKE_OP|(UN|TRY)?LOCK_PI|WAIT_BITSET|WAKE_BITSET)
    Flags: FUTEX_(PRIVATE_FLAG|CLOCK_REALTIME)
    Uses: futex.1
  system-call: { Values: "SYS_[a-z_]\\w+", Uses: syscall.0 }
windows:
  errno:
    Values: E(PERM|NOENT|SRCH|INTR|IO|NXIO|2BIG|NOEXEC|BADF|CHILD|AGAIN|NOMEM|ACCES|FAULT|BUSY|EXIST|XDEV|NODEV|NOTDIR|ISDIR|INVAL|[NM]FILE|NOTTY|FBIG|NOSPC|SPIPE|ROFS|PIPE|DOM|RANGE|NAMETOOLONG|NOSYS|NOTEMPTY|ILSEQ)
    Uses: errno strerror.0
  error:
    Header: winerror|wsa_errnos
    Values: ERROR_SUCCESS ERROR_(?!SEVERITY|IPSEC|SXS|DS_|GRAPHICS|CLUSTER|EVT|CTX|NDIS|VHD|LOG_|FLT|VID_|HV_|MRM|TRANSACTION|SPACES|INSTALL|WMI)\w+ WSAE[A-Z]+
    Uses: GetLastError.result SetLastError.0 WSAGetLastError.result WSASetLastError.0 RegOpenKeyEx.result
      RegCreateKeyEx.result RegQueryValueEx.result RegSetValueEx.result RegEnumKeyEx.result RegEnumValue.result
  invalid-handle:
    Style: pointer
    Values: INVALID_HANDLE_VALUE
    Uses: CreateFile.result FindFirstFile.result CreateNamedPipe.result GetStdHandle.result
      CreateToolhelp32Snapshot.result CreateFileMapping.0
  standard-handle: { Values: STD_(INPUT|OUTPUT|ERROR)_HANDLE, Uses: GetStdHandle.0 SetStdHandle.0 }
  file-access:
    Flags: GENERIC_(READ|WRITE|EXECUTE|ALL) DELETE READ_CONTROL WRITE_DAC SYNCHRONIZE FILE_(READ|WRITE|APPEND)_DATA FILE_(READ|WRITE)_ATTRIBUTES
    Uses: CreateFile.1
  file-sharing: { Flags: FILE_SHARE_(READ|WRITE|DELETE), Uses: CreateFile.2 }
  file-creation: { Values: CREATE_(NEW|ALWAYS) OPEN_(EXISTING|ALWAYS) TRUNCATE_EXISTING, Uses: CreateFile.4 }
  file-attributes:
    Values: INVALID_FILE_ATTRIBUTES
    Flags: FILE_ATTRIBUTE_(READONLY|HIDDEN|SYSTEM|DIRECTORY|ARCHIVE|NORMAL|TEMPORARY|REPARSE_POINT|COMPRESSED|ENCRYPTED)
      FILE_FLAG_(?!FIRST)\w+
    Uses: CreateFile.5 GetFileAttributes.result SetFileAttributes.1 _WIN32_FIND_DATA->dwFileAttributes
  file-position: { Values: FILE_(BEGIN|CURRENT|END), Uses: SetFilePointer.3 SetFilePointerEx.3 }
  file-move: { Flags: MOVEFILE_\w+, Uses: MoveFileEx.2 }
  file-view: { Flags: FILE_MAP_(ALL_ACCESS|COPY|WRITE|READ|EXECUTE), Uses: MapViewOfFile.1 MapViewOfFileEx.1 OpenFileMapping.0 }
  seek: { Values: SEEK_(SET|CUR|END), Uses: fseek.2 _fseeki64.2 _lseek.2 _lseeki64.2 }
  open:
    Values: _O_(RDONLY|WRONLY|RDWR)
    Flags: _O_(APPEND|CREAT|TRUNC|EXCL|TEXT|BINARY|NOINHERIT|TEMPORARY)
    Uses: _open.1 _wopen.1
  protection:
    Values: PAGE_(NOACCESS|READONLY|READWRITE|WRITECOPY|EXECUTE\w*)
    Flags: PAGE_(GUARD|NOCACHE|WRITECOMBINE)
    Uses: VirtualAlloc.3 VirtualAllocEx.4 VirtualProtect.2 VirtualProtectEx.3 CreateFileMapping.2
      _MEMORY_BASIC_INFORMATION->Protect
  allocation:
    Flags: MEM_(COMMIT|RESERVE|DECOMMIT|RELEASE|FREE|RESET|TOP_DOWN|LARGE_PAGES)
    Uses: VirtualAlloc.2 VirtualAllocEx.3 VirtualFree.2 VirtualFreeEx.3 _MEMORY_BASIC_INFORMATION->State
  heap: { Flags: HEAP_(NO_SERIALIZE|GENERATE_EXCEPTIONS|ZERO_MEMORY), Uses: HeapAlloc.1 HeapReAlloc.1 HeapCreate.0 }
  process-access:
    Flags: PROCESS_(ALL_ACCESS|TERMINATE|CREATE_THREAD|VM_\w+|DUP_HANDLE|(SET|QUERY|QUERY_LIMITED)_INFORMATION|SUSPEND_RESUME) SYNCHRONIZE
    Uses: OpenProcess.0
  token-access: { Flags: TOKEN_(ALL_ACCESS|ASSIGN_PRIMARY|DUPLICATE|IMPERSONATE|QUERY|ADJUST_\w+), Uses: OpenProcessToken.1 OpenThreadToken.1 }
  process-creation:
    Flags: DEBUG_PROCESS DETACHED_PROCESS EXTENDED_STARTUPINFO_PRESENT
      CREATE_(SUSPENDED|NEW_CONSOLE|NEW_PROCESS_GROUP|UNICODE_ENVIRONMENT|NO_WINDOW|BREAKAWAY_FROM_JOB|DEFAULT_ERROR_MODE)
    Uses: CreateProcess.5 CreateProcessAsUser.6 CreateThread.4 CreateRemoteThread.5
  duplication: { Flags: DUPLICATE_(CLOSE_SOURCE|SAME_ACCESS), Uses: DuplicateHandle.6 }
  snapshot: { Flags: TH32CS_\w+, Uses: CreateToolhelp32Snapshot.0 }
  timeout: { Values: INFINITE, Uses: WaitForSingleObject.1 WaitForSingleObjectEx.1 WaitForMultipleObjects.3 Sleep.0 }
  wait: { Values: WAIT_(OBJECT_0|ABANDONED|TIMEOUT|FAILED), Uses: WaitForSingleObject.result WaitForSingleObjectEx.result WaitForMultipleObjects.result }
  loading: { Flags: LOAD_LIBRARY_(AS|SEARCH)_\w+ LOAD_WITH_ALTERED_SEARCH_PATH DONT_RESOLVE_DLL_REFERENCES, Uses: LoadLibraryEx.2 }
  registry-root:
    Style: pointer
    Values: HKEY_(CLASSES_ROOT|CURRENT_USER|LOCAL_MACHINE|USERS|CURRENT_CONFIG)
    Uses: RegOpenKey.0 RegOpenKeyEx.0 RegCreateKey.0 RegCreateKeyEx.0 RegDeleteKey.0 RegGetValue.0
  registry-access:
    Flags: KEY_(ALL_ACCESS|READ|WRITE|QUERY_VALUE|SET_VALUE|CREATE_SUB_KEY|ENUMERATE_SUB_KEYS|NOTIFY|WOW64_(32|64)KEY)
    Uses: RegOpenKeyEx.3 RegCreateKeyEx.5
  registry-type: { Values: REG_(NONE|SZ|EXPAND_SZ|BINARY|DWORD|MULTI_SZ|QWORD), Uses: RegSetValueEx.3 }
  code-page: { Values: CP_(ACP|OEMCP|UTF7|UTF8), Uses: MultiByteToWideChar.0 WideCharToMultiByte.0 SetConsoleOutputCP.0 }
  message-format: { Flags: FORMAT_MESSAGE_(?!MAX)\w+, Uses: FormatMessage.0 }
  message-box:
    Values: MB_(OK|OKCANCEL|ABORTRETRYIGNORE|YESNOCANCEL|YESNO|RETRYCANCEL)
    Flags: MB_ICON(ERROR|QUESTION|WARNING|INFORMATION) MB_(SYSTEMMODAL|TASKMODAL|SETFOREGROUND|TOPMOST)
    Uses: MessageBox.3
  window-message:
    Values: WM_(?!\w+(FIRST|LAST)$)\w+
    Uses: SendMessage.1 PostMessage.1 DefWindowProc.1 PostThreadMessage.1 tagMSG->message
  window-state: { Values: SW_(HIDE|SHOW\w*|MINIMIZE|RESTORE), Uses: ShowWindow.1 ShellExecute.5 WinExec.1 }
  address-family: { Values: AF_(UNSPEC|UNIX|INET|INET6), Uses: socket.0 WSASocket.0 sockaddr->sa_family sockaddr_in->sin_family addrinfo->ai_family }
  socket-type: { Values: SOCK_(STREAM|DGRAM|RAW), Uses: socket.1 WSASocket.1 addrinfo->ai_socktype }
  protocol: { Values: IPPROTO_(ICMP|TCP|UDP), Uses: socket.2 WSASocket.2 addrinfo->ai_protocol }
  socket-level: { Values: SOL_SOCKET IPPROTO_(IP|TCP|IPV6), Uses: setsockopt.1 getsockopt.1 }
  socket-option:
    Values: SO_(REUSEADDR|KEEPALIVE|BROADCAST|LINGER|(SND|RCV)(BUF|TIMEO)|ERROR|TYPE|EXCLUSIVEADDRUSE)
    Uses: setsockopt.2?1=SOL_SOCKET getsockopt.2?1=SOL_SOCKET
