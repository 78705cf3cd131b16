/** The C library's functions that touch no more of a buffer than an argument says. */

export interface Length {
  /** The positions of the buffers. */
  readonly buffers: readonly number[];
  /** The positions of the arguments whose product is the length. */
  readonly factors: readonly number[];
  /** Whether the length is that of the whole buffer, as opposed to some part. */
  readonly isWhole?: boolean;
}

const ROWS: readonly (readonly [names: string, length: Length])[] = [
  [
    "memcpy memmove mempcpy memcmp bcmp bcopy strncpy stpncpy strncmp strncasecmp",
    { buffers: [0, 1], factors: [2] },
  ],
  ["memset memchr memrchr", { buffers: [0], factors: [2] }],
  ["bzero explicit_bzero getrandom getentropy strnlen strndup", { buffers: [0], factors: [1] }],
  [
    "read write pread pwrite pread64 pwrite64 recv send recvfrom sendto readlink bind connect",
    { buffers: [1], factors: [2] },
  ],
  ["fread fwrite fread_unlocked fwrite_unlocked qsort", { buffers: [0], factors: [1, 2] }],
  ["setsockopt", { buffers: [3], factors: [4] }],
  [
    "snprintf vsnprintf __snprintf_chk __vsnprintf_chk fgets strftime getcwd gethostname",
    { buffers: [0], factors: [1], isWhole: true },
  ],
  ["strerror_r __xpg_strerror_r", { buffers: [1], factors: [2], isWhole: true }],
  ["inet_ntop", { buffers: [2], factors: [3], isWhole: true }],
  [
    "__strcpy_chk __stpcpy_chk __strcat_chk __sprintf_chk __vsprintf_chk",
    { buffers: [0], factors: [2], isWhole: true },
  ],
  [
    "__memcpy_chk __memmove_chk __memset_chk __strncpy_chk __strncat_chk",
    { buffers: [0], factors: [3], isWhole: true },
  ],
  ["__fgets_chk __fread_chk __getcwd_chk", { buffers: [0], factors: [1], isWhole: true }],
  ["__read_chk __recv_chk __readlink_chk", { buffers: [1], factors: [3], isWhole: true }],
];

export const LIBRARY_LENGTHS: ReadonlyMap<string, Length> = new Map(
  ROWS.flatMap(([names, length]) => names.split(" ").map((name) => [name, length] as const)),
);
