-- SPDX-License-Identifier: GPL-2.0
-- A table of 3 MB, which the DTB does not cover, and lookups all over it.
PRAGMA page_size = 8192;
CREATE TABLE pictures(id INTEGER PRIMARY KEY, next INTEGER, pixels BLOB);
WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n < 400)
INSERT INTO pictures SELECT n, (n + 151) % 401, zeroblob(5000) FROM numbers;
SELECT sum(c.next) FROM pictures a CROSS JOIN pictures b CROSS JOIN pictures c
WHERE a.id < 60 AND c.id = b.next;
