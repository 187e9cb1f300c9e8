"""What plotnine lacks, as subclasses of its geoms and stats."""
