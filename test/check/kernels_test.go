package check_test

// A sample is the body of a kernel that runs on 64 work-items in groups of 16. Its buffers have 64
// integers: a holds 0 to 63, fresh has no content, and fixed is read-only. shared has 16.
// Text before a line "--" precedes the kernel.
type sample struct {
	name, source string
	// report is a pattern for the one report that it must get, at the line that ends in "// !".
	report string
}

const (
	signature = "kernel void k(global int *a, global int *fresh, global int *fixed, local int *shared) {" +
		" int i = get_global_id(0), l = get_local_id(0);\n"
	macros = `-DLOCAL_BARRIER=barrier(CLK_LOCAL_MEM_FENCE) -DGLOBAL_BARRIER=barrier(CLK_GLOBAL_MEM_FENCE) -w`
)

// The checks of bounds find these.
var outOfBounds = []sample{
	{"write past the end", `fresh[i + 1] = i; // !`,
		`out-of-bounds write.*work-item \(63\).*write of 4 bytes at offset 256 of argument 'fresh', which has 256 bytes`},
	{"read before the start", `fresh[i] = a[i - 1]; // !`, `out-of-bounds read.*work-item \(0\).*offset -4 of argument 'a'`},
	{"far pointer", `if (i == 5) a[1L << 40] = 1; // !`, `out-of-bounds write.*work-item \(5\).*offset 4398046511104 of argument 'a'`},
	{"into another buffer", `if (i == 7) a[fresh - a] = 1; // !`, `out-of-bounds write.*argument 'a'`},
	{"vector across the end", `int4 v = vload4(0, a + min(i, 61)); // !
		fresh[i] = v.x + v.w;`, `out-of-bounds read.*offset 256 of argument 'a'`},
	{"wider type", `if (i < 33) fresh[i] = ((global long *)a)[i]; // !`, `out-of-bounds read.*work-item \(32\).*8 bytes at offset 256`},
	{"loop bound", `int sum = 0;
		for (int j = 0; j <= 64; j++)
			sum += a[j]; // !
		fresh[i] = sum;`, `out-of-bounds read.*offset 256 of argument 'a'`},
	{"walking pointer", `global int *p = a + i;
		int sum = 0;
		for (int j = 0; j < 2; j++, p++)
			sum += *p; // !
		fresh[i] = sum;`, `out-of-bounds read.*work-item \(63\)`},
	{"chosen pointer", `global int *p = i < 32 ? a : fixed;
		fresh[i] = p[i + 1]; // !`, `out-of-bounds read.*offset 256 of argument 'fixed'`},
	{"index from memory", `fresh[i] = fixed[a[i] * 2]; // !`, `out-of-bounds read.*argument 'fixed'`},
	{"in a function", `int at(global int *p, int i) {
			return p[i]; // !
		}
		--
		fresh[i] = at(a, i + 1);`, `out-of-bounds read.*offset 256 of argument 'a'`},
	{"atomic", `atomic_inc(a + i + 1); // !`, `out-of-bounds write.*offset 256 of argument 'a'`},
	{"struct copy", `typedef struct { int v[5]; } record;
		--
		if (i < 13) ((global record *)fresh)[i] = *(global record *)a; // !`, `out-of-bounds write.*20 bytes at offset 240`},
	{"pointer through memory", `global int *table[2] = {a, fixed};
		fresh[i] = table[i & 1][i + 1]; // !`, `out-of-bounds read.*offset 256 of argument 'fixed'`},
	{"null pointer", `global int *p = i == 9 ? 0 : a;
		p[i] = 1; // !`, `out-of-bounds write.*work-item \(9\).*a null pointer`},
	{"local argument", `shared[l + 1] = i; // !`, `out-of-bounds write.*offset 64 of argument 'shared', which has 64 bytes`},
	{"local array", `local int tile[16], next[16];
		tile[l] = next[l] = i;
		LOCAL_BARRIER;
		a[i] = tile[l + 1]; // !`, `out-of-bounds read.*offset 64 of variable 'tile'`},
	{"asynchronous copy", `event_t e = async_work_group_copy(shared, a, 17, 0); // !
		wait_group_events(1, &e);`, `out-of-bounds write.*offset 64 of argument 'shared'`},
	{"private write", `int own[8] = {0};
		own[i % 9] = 1; // !
		a[i] = own[l % 8];`, `out-of-bounds write.*offset 32 of variable 'own', which has 32 bytes`},
	{"private read", `int own[4] = {1, 2, 3, i};
		fresh[i] = own[a[i] % 4 - 1]; // !`, `out-of-bounds read.*offset -4 of variable 'own'`},
	{"constant table", `constant int table[3] = {1, 2, 3};
		--
		a[i] = table[i % 4]; // !`, `out-of-bounds read.*offset 12 of variable 'table'`},
	{"read-only buffer", `if (i == 3) fixed[i] = 0; // !`, `write to read-only memory.*work-item \(3\).*offset 12 of argument 'fixed'`},
	{"atomic on a read-only buffer", `atomic_add(fixed + 2, 1); // !`, `write to read-only memory.*offset 8 of argument 'fixed'`},
}

// These need all the checks.
var unordered = []sample{
	{"unset buffer", `a[i] = fresh[i]; // !`, `uninitialised read.*argument 'fresh'`},
	{"unset sum", `fresh[i] += a[i]; // !`, `uninitialised read.*argument 'fresh'`},
	{"unset counter", `a[i] = atomic_inc(fresh); // !`, `uninitialised read.*offset 0 of argument 'fresh'`},
	{"unset local", `if (l < 15) shared[l] = i;
		LOCAL_BARRIER;
		a[i] = shared[15 - l]; // !`, `uninitialised read.*offset 60 of argument 'shared'`},
	{"local of an earlier group", `local int flag;
		if (i == 0) flag = 1;
		LOCAL_BARRIER;
		a[i] = flag; // !`, `uninitialised read.*variable 'flag'`},
	{"unset private element", `int own[4];
		for (int j = 0; j < 3; j++) own[j] = j;
		a[i] = own[i % 4]; // !`, `uninitialised read.*offset 12 of variable 'own'`},
	{"unset on one path", `int x;
		if (i != 40) x = i;
		a[i] = x; // !`, `uninitialised read.*work-item \(40\).*use of variable 'x'`},
	{"unset accumulator", `int sum;
		for (int j = 0; j < 4; j++)
			sum += fixed[j]; // !
		a[i] = sum;`, `uninitialised read.*variable 'sum'`},
	{"unset field", `struct { int x, y; } point;
		point.x = i;
		a[i] = point.x + point.y; // !`, `uninitialised read.*offset 4 of variable 'point'`},

	{"two write one word", `fresh[i / 2] = i; // !`, `data race.*write of 4 bytes .* argument 'fresh' races with a write by work-item`},
	{"sum without atomics", `a[0] += i; // !`, `data race.*offset 0 of argument 'a'`},
	{"shift in place", `int next = a[min(i + 1, 63)];
		a[i] = next; // !`, `data race.*argument 'a' races with`},
	{"across groups", `if (l == 0) fresh[1] = i; // !`, `data race.*offset 4 of argument 'fresh' races with a write by work-item \(\d+\)`},
	{"barrier does not span groups", `if (i == 0) a[63] = 7;
		GLOBAL_BARRIER;
		if (i == 63) fresh[0] = a[63]; // !`, `data race.*work-item \(63\).*races with a write by work-item \(0\)`},
	{"missing barrier", `shared[l] = i;
		if (l > 0) a[i] = shared[l - 1]; // !`, `data race.*argument 'shared' races with a write`},
	{"missing second barrier", `shared[l] = i;
		LOCAL_BARRIER;
		int first = shared[0] + shared[15];
		if (l == 15) shared[l] = first; // !`, `data race.*offset 60 of argument 'shared' races with a read`},
	{"wrong fence", `shared[l] = i;
		GLOBAL_BARRIER;
		a[i] = shared[15 - l]; // !`, `data race.*argument 'shared'`},
	{"atomic beside a plain write", `if (i == 0) a[5] = 0;
		if (i == 1) atomic_inc(a + 5); // !`, `data race.*offset 20 of argument 'a'`},
	{"byte within a word", `if (i == 0) a[0] = 1;
		if (i == 1) ((global char *)a)[2] = 5; // !`, `data race.*1 byte at offset 2`},

	{"barrier under a condition", `if (l < 8)
			LOCAL_BARRIER; // !
		a[i] = 1;`, `divergent barrier.*does not come to this barrier`},
	{"return before a barrier", `if (i == 60) return;
		LOCAL_BARRIER; // !`, `divergent barrier.*work-item \(59\).*work-item \(60\) does not come`},
	{"unequal trips", `for (int j = l; j < 20; j += 16)
			barrier(CLK_LOCAL_MEM_FENCE); // !`, `divergent barrier`},
}

var sound = []sample{
	{name: "guarded edges", source: `fresh[i] = (i > 0 ? a[i - 1] : 0) + (i < 63 ? a[i + 1] : 0);`},
	{name: "pointer outside and back", source: `global int *p = a - 100; p[100 + i] = 1;`},
	{name: "vector of three at the end", source: `fresh[i] = vload3(0, a + 61).z;`},
	{name: "tree reduction", source: `shared[l] = a[i];
		for (int n = 8; n > 0; n /= 2) { LOCAL_BARRIER; if (l < n) shared[l] += shared[l + n]; }
		if (l == 0) fresh[i] = shared[0];`},
	{name: "exchange through global memory", source: `fresh[i] = i; GLOBAL_BARRIER; a[i] = fresh[i ^ 15];`},
	{name: "atomics", source: `if (l == 0) shared[0] = 0; LOCAL_BARRIER; atomic_inc(shared); atomic_add(a, i);`},
	{name: "loop of compare-and-exchange", source: `volatile global int *p = a; int seen;
		do seen = *p; while (atomic_cmpxchg(p, seen, seen + 1) != seen);`},
	{name: "last group sums", source: `if (l == 0) {
			fresh[i / 16] = i;
			mem_fence(CLK_GLOBAL_MEM_FENCE);
			if (atomic_inc(a) == 3) a[1] = fresh[0] + fresh[1] + fresh[2] + fresh[3];
		}`},
	{name: "all raise one flag", source: `a[0] = 1;`},
	{name: "neighbouring bytes", source: `((global char *)fresh)[i] = i;`},
	{name: "vector set by parts", source: `float4 v; v.x = v.y = 1; v.zw = 2; a[i] = v.x + v.w;`},
	{name: "struct with padding", source: `struct s { char c; long n; } x, y; x.c = 1, x.n = i; y = x; a[i] = y.n + y.c;`},
	{name: "set through a pointer", source: `float whole, c; a[i] = modf(i / 3.0f, &whole) + sincos(1.0f * i, &c); a[i] += whole + c;`},
	{name: "set and used under one condition", source: `int x; if (i & 1) x = i; LOCAL_BARRIER; if (i & 1) a[i] = x;`},
	{name: "uniform condition", source: `if (get_group_id(0) & 1) LOCAL_BARRIER; a[i] = 0;`},
	{name: "asynchronous copy", source: `event_t e = async_work_group_copy(shared, a + i - l, 16, 0);
		wait_group_events(1, &e);
		fresh[i] = shared[15 - l];`},
	{name: "printf", source: `if (i > 64) printf("%d %s\n", i, "text");`},
}
