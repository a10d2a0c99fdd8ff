"""What a survey and its cores say of each region."""
