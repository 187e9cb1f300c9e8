"""What a table does not state: its header, its columns' roles, its missing codes, its orientation."""
