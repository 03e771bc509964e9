-- The write of line 18
CREATE OR REPLACE TABLE `features` AS
WITH `query` AS (
  -- features.py:7
  SELECT NULL AS `customer_id`, NULL AS `name` FROM (SELECT 1) WHERE FALSE UNION ALL (
SELECT id AS customer_id, name FROM customers ORDER BY name 
, 1, 2 LIMIT 9
  )
),
`filtered` AS (
  -- features.py:8
  SELECT `customer_id`
  FROM `query`
  WHERE NOT coalesce(`name` = 'O\x27Neil \\', FALSE)
),
`query_2` AS (
  -- features.py:7
  SELECT NULL AS `customer_id`, NULL AS `name` FROM (SELECT 1) WHERE FALSE UNION ALL (
SELECT id AS customer_id, name FROM customers ORDER BY name 
, 1, 2 LIMIT 9
  )
),
`filtered_2` AS (
  -- features.py:15
  SELECT `customer_id`, CASE WHEN NOT is_nan(`price`) THEN `price` END AS `price`
  FROM `orders`
  WHERE CASE WHEN NOT is_nan(`price`) THEN `price` END IS NOT NULL
),
`filtered_3` AS (
  -- features.py:8
  SELECT `customer_id`
  FROM `query_2`
  WHERE NOT coalesce(`name` = 'O\x27Neil \\', FALSE)
),
`grouped` AS (
  -- features.py:15
  SELECT `filtered_2`.`price`, count(*) AS `count_rows`
  FROM `filtered_2`
  LEFT JOIN `filtered_3` ON coalesce(`filtered_2`.`customer_id`, 0) = coalesce(`filtered_3`.`customer_id`, 0)
    AND (`filtered_2`.`customer_id` IS NULL) = (`filtered_3`.`customer_id` IS NULL)
  GROUP BY `filtered_2`.`price`
)
-- features.py:15
SELECT
  CASE
    WHEN NOT is_nan(ieee_divide(CAST(`orders`.`quantity` AS FLOAT64), CAST(`orders`.`customer_id` AS FLOAT64))) THEN ieee_divide(CAST(`orders`.`quantity` AS FLOAT64), CAST(`orders`.`customer_id` AS FLOAT64))
  END AS `Share`,
  div(`orders`.`quantity`, 3) - CAST(mod(`orders`.`quantity`, 3) < 0 AS INT64) AS `bucket`,
  mod(extract(DAYOFWEEK FROM `orders`.`ordered_at`) + 5, 7) AS `weekday`,
  coalesce(regexp_contains(`orders`.`channel`, '^w[^\\n]b'), FALSE) AS `is_web`,
  CASE
    WHEN CASE WHEN NOT is_nan(`orders`.`price`) THEN `orders`.`price` END IS NOT NULL THEN `grouped`.`count_rows`
  END AS `same_price`
FROM `orders`
LEFT JOIN `filtered` ON coalesce(`orders`.`customer_id`, 0) = coalesce(`filtered`.`customer_id`, 0)
  AND (`orders`.`customer_id` IS NULL) = (`filtered`.`customer_id` IS NULL)
LEFT JOIN `grouped` ON CASE WHEN NOT is_nan(`orders`.`price`) THEN `orders`.`price` END = `grouped`.`price`;
