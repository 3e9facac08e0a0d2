-- SPDX-License-Identifier: GPL-2.0
-- Ordinary work for a database: fill a table, index it, group and join.
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 6000)
INSERT INTO orders SELECT n, n * 7919 % 2003, 'item' || (n * 104729 % 499), n * 31 % 1000 / 10.0 FROM numbers;
CREATE INDEX by_customer ON orders(customer);
SELECT item, sum(price) FROM orders GROUP BY item ORDER BY 2 DESC, 1 LIMIT 1;
SELECT count(*) FROM orders a JOIN orders b USING (customer) WHERE a.item < b.item;
