"""What a corpus benchmark and an evaluation share: workers, a folder of results that resumes, and reports."""
