/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The guest's kernel hashes inode numbers, so the host's would make its runs
 * differ. Files are numbered in the order in which the guest meets them
 * instead. Part of QEMU's hw/9pfs/9p.c.
 */

static GHashTable *file_numbers(void)
{
	static GHashTable *numbers;

	if (!numbers)
		numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return numbers;
}

static char *file_identity(const struct stat *file)
{
	return g_strdup_printf("%ju:%ju", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
}

/* A file that was just created needs this too, as the host may have used an old inode for it. */
static uint64_t number_new_file(const struct stat *file)
{
	static gsize last;

	g_hash_table_insert(file_numbers(), file_identity(file), GSIZE_TO_POINTER(++last));
	return last;
}

static uint64_t file_number(const struct stat *file)
{
	g_autofree char *identity = file_identity(file);
	gsize number = GPOINTER_TO_SIZE(g_hash_table_lookup(file_numbers(), identity));

	return number ?: number_new_file(file);
}
