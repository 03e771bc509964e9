# Awkward dates: text of many shapes, zones that skip and repeat, financial periods, holidays and single values.

# %% mixed_formats_read_each_text_by_itself
t = edges.t.dt
text = t.strftime("%d %b %Y").where(edges.id % 4 == 0, t.strftime("%-m/%-d/%Y %-I:%M %p")).where(edges.id % 4 < 2, t.strftime("%Y-%m-%dT%H:%M:%S.%f"))
text = text.where(edges.id != 3, "unknown").where(edges.id != 7, t.strftime("%d.%m.%Y"))
result = pd.DataFrame({"text": text, "read": pd.to_datetime(text, format="mixed", errors="coerce"), "iso": pd.to_datetime(text, format="ISO8601", errors="coerce")})

# %% short_years_have_no_inferred_format
text = orders.ordered_at.dt.strftime("%d/%m/%y").head(12)
result = pd.DataFrame({"plain": pd.to_datetime(text), "dayfirst": pd.to_datetime(text, dayfirst=True)})

# %% month_names_with_no_day
result = pd.to_datetime(loans.issue_d).value_counts().sort_index().head(5).reset_index()

# %% a_later_text_must_match_the_first raises
print(pd.to_datetime(messy["Visit Date"]).max())

# %% offsets_in_text
text = edges.t.dt.strftime("%Y-%m-%d %H:%M:%S") + np.where(edges.id % 2 == 0, "-03:30", "+01")
print(pd.to_datetime(text, utc=True).tolist())
same = pd.to_datetime(edges.t.dt.strftime("%Y-%m-%d %H:%M -0030"))
print(same.dtype, same.max())
try:
    pd.to_datetime(text)
except ValueError:
    print("mixed")

# %% weeks_and_days_of_the_year_as_formats
formats = ["%Y %W %w", "%Y-%U-%w", "%G-W%V-%u", "%Y%j", "%A, %B %d, %Y %I%p"]
result = pd.DataFrame({f: pd.to_datetime(edges.t.dt.strftime(f), format=f) for f in formats})

# %% numbers_with_a_format_or_an_origin
result = pd.DataFrame({
    "compact": pd.to_datetime(20230220 + edges.id, format="%Y%m%d", errors="coerce"),
    "excel": pd.to_datetime(45000 + edges.i, unit="D", origin="1899-12-30"),
    "parts": pd.to_datetime({"year": 2023 + edges.j, "month": 2, "day": 24 + edges.id, "hour": edges.id}, errors="coerce"),
})

# %% nanoseconds_are_refused refused
result = pd.to_datetime(edges.id)

# %% a_date_that_only_pandas_could_guess refused
result = pd.to_datetime(edges.t.dt.strftime("%b-%y"))

# %% durations_from_text_and_back
gap = edges.t - pd.Timestamp("2021-01-02 06:00:00.25")
words = edges.id.astype(str) + np.where(edges.flag, "h 30min", ".5 days")
result = pd.DataFrame({"text": "is " + gap.astype(str), "same": pd.to_timedelta(gap.astype(str)) == gap, "words": pd.to_timedelta(words).dt.total_seconds()})

# %% scaled_durations_are_cut_towards_zero
gap = edges.t - pd.Timestamp("2021-01-02 06:00")
result = pd.DataFrame({"seventh": gap / 7, "floor": gap // -7, "scaled": gap * 0.3, "rest": gap % pd.Timedelta("5h"), "whole": gap // pd.Timedelta("5h"), "round": gap.dt.round("12h")})

# %% components_and_field_dtypes
print((edges.t - pd.Timestamp("2021-01-02 06:00:00.25")).dt.components.head(4))
print(edges.t.dt.year.dtype, orders.ordered_at.dt.year.dtype, (orders.ordered_at - orders.ordered_at.min()).dt.days.dtype)

# %% text_has_the_detail_of_the_finest_time
t = orders.ordered_at.head(2)
for times in [t.dt.normalize(), t, t + pd.Timedelta("5ms"), t + pd.Timedelta("5us"), t.dt.tz_localize("Asia/Kolkata"), t.dt.date, t.dt.time]:
    print(times.astype(str).tolist())

# %% times_of_day
clock = orders.ordered_at.dt.time
import datetime
print(clock.between(datetime.time(9), datetime.time(17, 30)).sum(), clock.min(), clock.max(), clock.sort_values().head(2).tolist())
by_time = orders.set_index("ordered_at")
print(len(by_time.between_time("22:00", "02:00")), len(by_time.at_time("20:26:58")))

# %% a_date_equals_no_datetime
import datetime
day = datetime.date(2021, 1, 1)
print((edges.t == day).sum(), (edges.t.dt.date == day).sum(), (edges.t == pd.Timestamp(day)).sum(), (edges.t == "soon").sum())

# %% clocks_that_skip_and_repeat
night = pd.to_timedelta(edges.id * 20, unit="min")
spring = (pd.Timestamp("2024-03-31") + night).dt
autumn = (pd.Timestamp("2024-10-27") + night).dt
result = pd.DataFrame({
    "forward": spring.tz_localize("Europe/Berlin", nonexistent="shift_forward"),
    "missing": spring.tz_localize("Europe/Berlin", nonexistent="NaT"),
    "flagged": autumn.tz_localize("Europe/Berlin", ambiguous=edges.flag.values).dt.strftime("%H:%M%z"),
    "unsure": autumn.tz_localize("Europe/Berlin", ambiguous="NaT"),
})

# %% a_skipped_time_raises raises
print((pd.Timestamp("2024-03-10") + pd.to_timedelta(edges.id, unit="h")).dt.tz_localize("US/Eastern").max())

# %% days_and_hours_differ_across_a_change
local = (pd.Timestamp("2024-03-09 12:00") + pd.to_timedelta(edges.id.head(4) * 6, unit="h")).dt.tz_localize("UTC").dt.tz_convert("America/New_York")
result = pd.DataFrame({"day": local + pd.DateOffset(days=1), "hours": local + pd.Timedelta(days=1), "floor": local.dt.floor("D"), "after": local > "2024-03-10"})

# %% naive_and_zoned_do_not_subtract raises
print(edges.t.dt.tz_localize("UTC") - edges.t)

# %% anchored_offsets
from pandas.tseries import offsets
kinds = [offsets.QuarterEnd(), offsets.YearBegin(-1), offsets.BMonthEnd(0), offsets.Week(weekday=4), offsets.SemiMonthEnd(-2), -3 * offsets.BDay(), pd.DateOffset(year=2023, day=31, hours=1)]
result = pd.DataFrame({repr(kind): edges.t + kind for kind in kinds})

# %% business_days_skip_holidays
from pandas.tseries.holiday import USFederalHolidayCalendar
from pandas.tseries.offsets import CustomBusinessDay
day = CustomBusinessDay(calendar=USFederalHolidayCalendar())
print(pd.date_range("2023-12-23", "2024-01-03", freq=day).strftime("%m-%d").tolist(), pd.Timestamp("2024-07-03") + day, day.rollback("2024-01-01"))
print(pd.bdate_range(end="2024-01-03", periods=3, freq="C", holidays=["2024-01-01", "2024-01-02"]).day.tolist())
days = np.busday_count(orders.ordered_at.values.astype("datetime64[D]"), "2023-09-16")
print(days.sum(), days.min())
result = edges[["t"]].assign(later=edges.t + 2 * day, earlier=edges.t - day, rolled=edges.t + 0 * day)

# %% arrays_of_days_and_months
df = orders.head(3).copy()
df["month"] = df.ordered_at.values.astype("datetime64[M]")
days = df.ordered_at.values.astype("datetime64[D]")
print(days, (days - np.datetime64("2023-01-01")).astype(int), df.month.dtype, df.month.tolist())

# %% financial_periods
quarter = edges.t.dropna().dt.to_period("Q-MAR")
result = pd.DataFrame({"quarter": quarter, "year": quarter.dt.qyear, "end": quarter.dt.end_time, "next": quarter + 1, "month": quarter.dt.asfreq("M", "start"), "label": quarter.dt.strftime("FY%f Q%q"), "is": quarter == "2021Q4"})

# %% months_between_periods
from operator import attrgetter
month = orders.ordered_at.dt.to_period("M")
cohort = orders.groupby("product_id").ordered_at.transform("min").dt.to_period("M")
age = (month - cohort).apply(attrgetter("n"))
print(age.sum(), (month.astype("int64") - cohort.astype("int64")).sum(), (month - cohort).apply(lambda gap: gap.n).max())

# %% partial_labels_follow_the_resolution
by_time = readings[readings.sensor == "north"].set_index("taken_at").value
hourly = by_time.resample("h").max()
print(by_time.loc["2024-02-26 03:05"], by_time.loc["2024-02-26 03"].tolist(), hourly.loc["2024-02-26 03"])
print(hourly.loc["2024-02-26 03":"2024-02-26 04"], hourly.loc[["2024-02-26 04:00"]].tolist())
try:
    by_time.sort_index().loc["2025"]
except KeyError:
    print("beyond")

# %% ranges
print(pd.date_range("2024-01-15 10:00", "2024-04-01", freq="MS"))
print(pd.date_range(end="2024-06-05", periods=2, freq="W-MON").shift(1))
print(pd.date_range("2024-03-31", periods=3, freq="h", tz="Europe/Berlin"))
print(pd.date_range("2024-01-31", periods=3, freq=pd.DateOffset(months=1)).tolist())
print(pd.period_range("2023Q4", periods=2, freq="Q"), len(pd.date_range(orders.ordered_at.min(), orders.ordered_at.max())))

# %% single_values
t = pd.Timestamp("2024-02-29 11:30", tz="Asia/Tokyo")
print(repr(t), t.round("h"), t.tz_convert(None), t.week, t.is_month_end, t + pd.DateOffset(years=1), t.value)
span = pd.Timedelta("-1 days +02:00:00.5")
print(repr(span), span.components.hours, span / 7, abs(span).floor("h"), pd.Timedelta("P1DT2H"), pd.Timedelta(3, "D") / 7)
print(repr(pd.Period("2024-03-05", "W")), pd.Period("2024Q1") - 1, pd.Period("2024-03") - pd.Period("2023-01"))
print(pd.NaT + span, pd.NaT == pd.NaT, pd.NaT.year, pd.to_datetime("nope", errors="coerce"), pd.to_datetime("1st March 2020"))
print((orders.ordered_at > orders.ordered_at.max() - pd.DateOffset(months=1)).sum())

# %% rolling_by_time_in_groups_is_labelled_by_time
ordered = readings.sort_values(["taken_at", "id"])
result = ordered.groupby("sensor").rolling("3h", on="taken_at").value.mean().head(8).reset_index()

# %% rolling_ends_and_errors
window = readings.value.head(12).rolling(3, min_periods=1)
result = pd.DataFrame({"first": window.first(), "last": window.last(), "sem": window.sem()})

# %% change_over_a_frequency
daily = orders.groupby(orders.ordered_at.dt.normalize()).quantity.sum()
result = daily.pct_change(freq="2D").head(12).reset_index()

# %% an_index_rounds_numbers_or_times
print(pd.Index([1.5, 2.25]).round(1).tolist(), pd.DatetimeIndex(edges.t.head(2)).round("h"))

# %% offset_of_hours_across_a_clock_change
times = (pd.Timestamp("2024-03-10 00:30") + pd.to_timedelta(customers.id.head(2) - 1, unit="D")).dt.tz_localize("America/New_York")
print((times + pd.DateOffset(hours=3)).tolist(), times.iloc[0] + pd.DateOffset(hours=3))

# %% diff_across_columns_of_times
first = pd.Timestamp("2024-03-10") + pd.to_timedelta(customers.id.head(2), unit="D")
result = pd.DataFrame({"first": first, "last": first.max()}).diff(axis=1)
