# Plain ints, floats and bools.

# %% operators_on_every_pair
numbers = [0, 1, -7, 3, True, 2.5, -0.0, 1e308, float("inf"), float("nan"), 2**31]
operators = [
    lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: a / b, lambda a, b: a // b,
    lambda a, b: a % b, lambda a, b: a & b, lambda a, b: a ^ b, lambda a, b: a >> b, lambda a, b: a < b,
    lambda a, b: a >= b, lambda a, b: a != b,
]
for operator in operators:
    results = []
    for a in numbers:
        for b in numbers:
            try:
                results.append(operator(a, b))
            except (TypeError, ValueError, ZeroDivisionError) as error:
                results.append(type(error).__name__[0])
    print(*results)

# %% large_ints_meet_floats_exactly
big = 2**53 + 1
print(big == float(big), big > float(big), 2**62 - 1 + 2**62 < 2.0**63, big / 3, (2**62 + 1) / (2**53 + 3), 0 / -5)
print((-2) ** 63, -1 << 63, 3**39, 2**-2, pow(3, 200, 1000), pow(-3, 5, -7), divmod(7.5, -2), ~5, abs(-0.0))

# %% rounding
print([round(x) for x in (0.5, 1.5, -2.5, 1e15 + 0.5)], round(2.675, 2), round(-0.04, 1), round(1e22, 400))
print([round(x, -2) for x in (50.0, 50.1, 150.0, 250.0, 949.9, 999.9, 4.0, -1250.0)], round(1.5, -400))
print([round(n, -1) for n in (5, 15, -25, 26)], round(7, 2), round(True), round(7, -30), round(2.5, None))

# %% conversions
print(int("-1_000"), int("ff", 16), int("0b101", 0), int("0x_f", 16), int("000", 0), int("١٢"), int(b"7"), int())
print(float(" 1_0.5 "), float("-Infinity"), float(True), float(), bool([]), bool("0"), hex(-255), bin(5), oct(8))
for convert, value in [(int, "1.5"), (int, ""), (int, "1__0"), (int, None), (int, float("nan")), (float, "x"), (float, [])]:
    try:
        convert(value)
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)

# %% methods_and_hashes
print((255).bit_length(), (-7).bit_count(), (2.0).is_integer(), (0.375).as_integer_ratio(), True.real, (3).denominator)
print([hash(x) for x in (1, 1.0, True, -1, 2**61, -2.5, 1e300, 5e-324, float("-inf"), (1, 2.5), (), None)])
print({1: "int", 1.0: "float", True: "bool"})

# %% sums_are_compensated
print(sum([0.1] * 10), sum([1e100, 1.0, -1e100]), sum([1, 0.1, 0.2, 3, 0.3]), sum([1e16, 1, 1, 1.0]), sum([], 0.5))
print(sum([[1], [2]], []), sum(range(101), start=1), sum([True, True]), sum([float("inf"), 1.0]))

# %% integer_overflow refused
print(2**64)

# %% complex_power refused
print((-8) ** 0.5)
