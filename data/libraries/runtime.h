/* What compilers call by themselves, whatever the C library. It needs `size_t` and `NORETURN`. */

/* Checks that the compiler inserts. */
NORETURN void __stack_chk_fail(void);
void *__memcpy_chk(void *, const void *, size_t, size_t);
void *__memmove_chk(void *, const void *, size_t, size_t);
void *__mempcpy_chk(void *, const void *, size_t, size_t);
void *__memset_chk(void *, int, size_t, size_t);
char *__stpcpy_chk(char *, const char *, size_t);
char *__stpncpy_chk(char *, const char *, size_t, size_t);
char *__strcat_chk(char *, const char *, size_t);
char *__strcpy_chk(char *, const char *, size_t);
char *__strncat_chk(char *, const char *, size_t, size_t);
char *__strncpy_chk(char *, const char *, size_t, size_t);

/* Exceptions and run-time types, from the Itanium C++ ABI. */
NORETURN void _Unwind_Resume(void *);
void *__cxa_allocate_exception(size_t);
void __cxa_free_exception(void *);
NORETURN void __cxa_throw(void *, void *, void (*)(void *));
NORETURN void __cxa_rethrow(void);
void *__cxa_begin_catch(void *);
void __cxa_end_catch(void);
void *__cxa_get_exception_ptr(void *);
NORETURN void __cxa_call_unexpected(void *);
NORETURN void __cxa_call_terminate(void *);
NORETURN void __cxa_bad_cast(void);
NORETURN void __cxa_bad_typeid(void);
NORETURN void __cxa_pure_virtual(void);
NORETURN void __cxa_deleted_virtual(void);
NORETURN void __cxa_throw_bad_array_new_length(void);
int __cxa_guard_acquire(long *);
void __cxa_guard_release(long *);
void __cxa_guard_abort(long *);
char *__cxa_demangle(const char *, char *, size_t *, int *);
void *__dynamic_cast(const void *, const void *, const void *, long);

/* operator new and operator delete: plain, for arrays, sized, aligned and non-throwing. */
void *_Znwm(size_t);
void *_Znam(size_t);
void *_ZnwmRKSt9nothrow_t(size_t, const void *);
void *_ZnamRKSt9nothrow_t(size_t, const void *);
void *_ZnwmSt11align_val_t(size_t, size_t);
void *_ZnamSt11align_val_t(size_t, size_t);
void _ZdlPv(void *);
void _ZdaPv(void *);
void _ZdlPvm(void *, size_t);
void _ZdaPvm(void *, size_t);
void _ZdlPvRKSt9nothrow_t(void *, const void *);
void _ZdaPvRKSt9nothrow_t(void *, const void *);
void _ZdlPvSt11align_val_t(void *, size_t);
void _ZdaPvSt11align_val_t(void *, size_t);
void _ZdlPvmSt11align_val_t(void *, size_t, size_t);
void _ZdaPvmSt11align_val_t(void *, size_t, size_t);

/* std::terminate, and the functions through which libstdc++'s inline code throws. */
NORETURN void _ZSt9terminatev(void);
NORETURN void _ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE(void *);
NORETURN void _ZSt21__glibcxx_assert_failPKciS0_S0_(const char *, int, const char *, const char *);
NORETURN void _ZSt24__throw_out_of_range_fmtPKcz(const char *, ...);
NORETURN void _ZSt17__throw_bad_allocv(void);
NORETURN void _ZSt28__throw_bad_array_new_lengthv(void);
NORETURN void _ZSt16__throw_bad_castv(void);
NORETURN void _ZSt21__throw_bad_exceptionv(void);
NORETURN void _ZSt25__throw_bad_function_callv(void);
NORETURN void _ZSt18__throw_bad_typeidv(void);
NORETURN void _ZSt20__throw_domain_errorPKc(const char *);
NORETURN void _ZSt24__throw_invalid_argumentPKc(const char *);
NORETURN void _ZSt19__throw_ios_failurePKc(const char *);
NORETURN void _ZSt20__throw_length_errorPKc(const char *);
NORETURN void _ZSt19__throw_logic_errorPKc(const char *);
NORETURN void _ZSt20__throw_out_of_rangePKc(const char *);
NORETURN void _ZSt22__throw_overflow_errorPKc(const char *);
NORETURN void _ZSt19__throw_range_errorPKc(const char *);
NORETURN void _ZSt21__throw_runtime_errorPKc(const char *);
NORETURN void _ZSt23__throw_underflow_errorPKc(const char *);
NORETURN void _ZSt20__throw_future_errori(int);
NORETURN void _ZSt20__throw_system_errori(int);
