# %% least_squares
known = orders.dropna(subset=["price", "discount"])
inputs = known[["quantity", "discount"]].assign(one=1.0).values
weights, residuals, rank, singular = np.linalg.lstsq(inputs, known.price.values, rcond=None)
print(weights.round(6), residuals.round(3), rank, singular.round(6), (inputs @ weights)[:3].round(6))
print(np.polyfit(known.quantity, known.price, 3).round(6), np.polyfit([1, 2, 4], [1, 0, 5], 0).round(9))

# %% square_matrices
a = np.array([[2, 1, 0.5], [1, 3, -1], [0, 1, 4]])
print(np.linalg.inv(a).round(9), np.linalg.solve(a, [1, 2, 3]).round(9))
print(np.linalg.matrix_power(a / 4, 13).round(9), np.linalg.matrix_power([[1, 1], [1, 0]], 10))
print(np.diag(a), np.diag([1, 2]), np.trace(a), np.matmul(a, np.identity(3)), np.empty(2).shape)

# %% a_singular_matrix refused
print(np.linalg.inv([[1, 2], [2, 4]]))

# %% neighbours
quantities = orders.quantity.head(7)
print(np.gradient(quantities), np.gradient([1, 4], 0.5), np.trapezoid(quantities), np.trapezoid([1, 3, 2], [0, 1, 3]))
for mode in ("full", "same", "valid"):
    print(np.convolve(quantities, [1, 2, 0, -1], mode), np.convolve(quantities, np.ones(3) / 3, mode=mode).round(6))

# %% statistics_of_lists
import math
import statistics

data = [7, 1, 4.5, 4.5, 9, 2, 2]
for method in ("exclusive", "inclusive"):
    print(statistics.quantiles(data, method=method), statistics.quantiles([3, 1], n=10, method=method))
print(statistics.multimode(data), statistics.median_low(data[:4]), statistics.median_high(data[:6]))
others = [3, 0, 2, 5, 8, 1, 1]
print(round(statistics.correlation(data, others), 9), round(statistics.covariance(data, others), 9))
print([round(part, 9) for part in statistics.linear_regression(data, others)])
print(math.lcm(4, -6, 10), math.lcm(0, 0), math.lcm(), math.isqrt(2**62 - 1))

# %% heaps_and_bisection
import bisect
import heapq

heap = [5, 3, 8, 1, 9, 2, 7, 3]
heapq.heapify(heap)
heapq.heappush(heap, 4)
print(heap, heapq.heappop(heap), heapq.heappop(heap), heapq.nlargest(2, ["b", "cc", "aa"], key=len))
edges = [1, 2, 2, 5]
bisect.insort(edges, 3)
print(edges, bisect.bisect(edges, 2), bisect.bisect_left(edges, 2), bisect.bisect(edges, 9, 1, 3))
print(heapq.nsmallest(9, edges))

# %% wrapped_text
import textwrap

text = "  A well-known, x-ray-like fact--surely--is that\tcafé-owners re-use\nsupercalifragilistic 12-34-56-78-90 words. "
for width in (5, 8, 13, 30):
    print(textwrap.wrap(text, width), textwrap.wrap(text, width, break_on_hyphens=False))
    print(textwrap.fill(text, width, initial_indent="* ", subsequent_indent=" ", break_long_words=False))
