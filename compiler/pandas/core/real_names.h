// The public names of pandas 3. One that has no row is refused; any other is the script's mistake.
#pragma once

#define REAL_FRAME_NAMES                                                                                     \
    "T abs add add_prefix add_suffix agg aggregate align all any apply asfreq asof assign astype at "        \
    "at_time attrs axes between_time bfill boxplot clip columns combine combine_first compare "              \
    "convert_dtypes copy corr corrwith count cov cummax cummin cumprod cumsum describe diff div divide "     \
    "dot drop drop_duplicates droplevel dropna dtypes duplicated empty eq equals eval ewm expanding "        \
    "explode ffill fillna filter first_valid_index flags floordiv from_arrow from_dict from_records ge "     \
    "get groupby gt head hist iat idxmax idxmin iloc index infer_objects info insert interpolate "           \
    "isetitem isin isna isnull items iterrows itertuples join keys kurt kurtosis last_valid_index le "       \
    "loc lt map mask max mean median melt memory_usage merge min mod mode mul multiply ndim ne nlargest "    \
    "notna notnull nsmallest nunique pct_change pipe pivot pivot_table plot pop pow prod product "           \
    "quantile query radd rank rdiv reindex reindex_like rename rename_axis reorder_levels replace "          \
    "resample reset_index rfloordiv rmod rmul rolling round rpow rsub rtruediv sample select_dtypes sem "    \
    "set_axis set_flags set_index shape shift size skew sort_index sort_values sparse squeeze stack std "    \
    "style sub subtract sum swaplevel tail take to_clipboard to_csv to_dict to_excel to_feather to_hdf "     \
    "to_html to_iceberg to_json to_latex to_markdown to_numpy to_orc to_parquet to_period to_pickle "        \
    "to_records to_sql to_stata to_string to_timestamp to_xarray to_xml transform transpose truediv "        \
    "truncate tz_convert tz_localize unstack update value_counts values var where xs"

#define REAL_SERIES_NAMES                                                                                    \
    "T abs add add_prefix add_suffix agg aggregate align all any apply argmax argmin argsort array "         \
    "asfreq asof astype at at_time attrs autocorr axes between between_time bfill case_when cat clip "       \
    "combine combine_first compare convert_dtypes copy corr count cov cummax cummin cumprod cumsum "         \
    "describe diff div divide divmod dot drop drop_duplicates droplevel dropna dt dtype dtypes "             \
    "duplicated empty eq equals ewm expanding explode factorize ffill fillna filter first_valid_index "      \
    "flags floordiv from_arrow ge get groupby gt hasnans head hist iat idxmax idxmin iloc index "            \
    "infer_objects info interpolate is_monotonic_decreasing is_monotonic_increasing is_unique isin isna "    \
    "isnull item items keys kurt kurtosis last_valid_index le list loc lt map mask max mean median "         \
    "memory_usage min mod mode mul multiply name nbytes ndim ne nlargest notna notnull nsmallest "           \
    "nunique pct_change pipe plot pop pow prod product quantile radd rank rdiv rdivmod reindex "             \
    "reindex_like rename rename_axis reorder_levels repeat replace resample reset_index rfloordiv rmod "     \
    "rmul rolling round rpow rsub rtruediv sample searchsorted sem set_axis set_flags shape shift size "     \
    "skew sort_index sort_values sparse squeeze std str struct sub subtract sum swaplevel tail take "        \
    "to_clipboard to_csv to_dict to_excel to_frame to_hdf to_json to_latex to_list to_markdown to_numpy "    \
    "to_period to_pickle to_sql to_string to_timestamp to_xarray tolist transform transpose truediv "        \
    "truncate tz_convert tz_localize unique unstack update value_counts values var where xs"

#define REAL_INDEX_NAMES                                                                                     \
    "T add_categories all any append argmax argmin argsort array as_ordered as_unit as_unordered asfreq "    \
    "asi8 asof asof_locs astype categories ceil closed closed_left closed_right codes components "           \
    "contains copy date day day_name day_of_week day_of_year dayofweek dayofyear days days_in_month "        \
    "daysinmonth delete diff difference drop drop_duplicates droplevel dropna dtype dtypes duplicated "      \
    "empty end_time equal_levels equals factorize fillna floor freq freqstr from_arrays from_breaks "        \
    "from_fields from_frame from_ordinals from_product from_range from_tuples get_indexer "                  \
    "get_indexer_for get_indexer_non_unique get_level_values get_loc get_loc_level get_locs "                \
    "get_slice_bound groupby has_duplicates hasnans hour identical indexer_at_time indexer_between_time "    \
    "infer_objects inferred_freq inferred_type insert intersection is_ is_empty is_full is_leap_year "       \
    "is_monotonic_decreasing is_monotonic_increasing is_month_end is_month_start "                           \
    "is_non_overlapping_monotonic is_normalized is_overlapping is_quarter_end is_quarter_start "             \
    "is_unique is_year_end is_year_start isin isna isnull isocalendar item join left length levels "         \
    "levshape map max mean median memory_usage microsecond microseconds mid min minute month month_name "    \
    "name names nanosecond nanoseconds nbytes ndim nlevels normalize notna notnull nunique open_left "       \
    "open_right ordered overlaps putmask quarter qyear ravel reindex remove_categories "                     \
    "remove_unused_categories remove_unused_levels rename rename_categories reorder_categories "             \
    "reorder_levels repeat resolution right round searchsorted second seconds set_categories set_closed "    \
    "set_codes set_levels set_names shape shift size slice_indexer slice_locs snap sort_values "             \
    "sortlevel start start_time std step stop str strftime sum swaplevel symmetric_difference take time "    \
    "timetz to_flat_index to_frame to_julian_date to_list to_numpy to_period to_pydatetime "                 \
    "to_pytimedelta to_series to_timestamp to_tuples tolist total_seconds transpose truncate tz "            \
    "tz_convert tz_localize tzinfo union unique unit value_counts values view week weekday weekofyear "      \
    "where year"

#define REAL_PANDAS_NAMES                                                                                    \
    "ArrowDtype BooleanDtype Categorical CategoricalDtype CategoricalIndex DataFrame DateOffset "            \
    "DatetimeIndex DatetimeTZDtype ExcelFile ExcelWriter Flags Float32Dtype Float64Dtype Grouper "           \
    "HDFStore Index IndexSlice Int16Dtype Int32Dtype Int64Dtype Int8Dtype Interval IntervalDtype "           \
    "IntervalIndex MultiIndex NA NaT NamedAgg Period PeriodDtype PeriodIndex RangeIndex Series "             \
    "SparseDtype StringDtype Timedelta TimedeltaIndex Timestamp UInt16Dtype UInt32Dtype UInt64Dtype "        \
    "UInt8Dtype annotations api array arrays bdate_range col compat concat core crosstab cut date_range "    \
    "describe_option errors eval factorize from_dummies get_dummies get_option infer_freq "                  \
    "interval_range io isna isnull json_normalize lreshape melt merge merge_asof merge_ordered notna "       \
    "notnull offsets option_context options pandas period_range pivot pivot_table plotting qcut "            \
    "read_clipboard read_csv read_excel read_feather read_fwf read_hdf read_html read_iceberg read_json "    \
    "read_orc read_parquet read_pickle read_sas read_spss read_sql read_sql_query read_sql_table "           \
    "read_stata read_table read_xml reset_option set_eng_float_format set_option show_versions test "        \
    "testing timedelta_range to_datetime to_numeric to_pickle to_timedelta tseries unique util "             \
    "wide_to_long"
